// Secrets that their form gives away. Every pattern starts on a literal, and an open-ended run either ends the match
// or is bounded, so time stays linear.

export const MASK = "[masked]";

/** Vendors' keys, as the prefix up to its `_` or `-`, and what follows. */
const PREFIXED: [prefix: string, rest: RegExp][] = [
  ["sk-|swk_|glpat-|gldt-|glrt-|glptt-|xai-|pypi-|nvapi-|tvly-|pplx-|csk-|tskey-|sq0atp-|sq0csp-", /[\w-]{20,}/],
  ["xox[abeprs]-|xapp-|xkeysib-", /[\w-]{10,}/],
  ["[rs]k_live_|[rs]k_test_|sb_secret_|lsv2_|lin_api_|dckr_pat_|do[opr]_v1_|sntry[su]_|pcsk_", /[\w-]{16,}/],
  // Names in code begin like these too, but have no long run of letters and digits.
  [
    "gh[oprsu]_|github_pat_|whsec_|npm_|hf_|gsk_|sk_|r8_|sbp_|ntn_|secret_|shp(?:at|ca|pa|ss)_|gl(?:sa|c)_|figd_|vc[aikpr]_|cf[au]t_|phx_|jina_",
    /[A-Za-z0-9]{20}\w*/,
  ],
  ["GOCSPX-|PMAK-|NRAK-|AGE-SECRET-KEY-|ops_(?=eyJ)", /[\w+/=-]{20,}/],
];

/** The rest, each with a piece that is quick to look for. */
const OTHER: [clue: string, whole: RegExp][] = [
  ["A(?:KIA|SIA)", /(?:AKIA|ASIA)[A-Z0-9]{16}\b/],
  ["AIza", /AIza[\w-]{35,}/],
  ["ATATT", /ATATT[\w=-]{30,}/],
  ["SG\\.", /SG\.[\w-]{16,32}\.[\w-]{16,}/],
  ["ya29", /ya29\.[\w.-]{20,}/],
  ["hv[sb]\\.", /hv[sb]\.[\w-]{24,}/],
  ["pi(?<=dapi)[0-9a-f]{8}", /dapi[0-9a-f]{32}\b/],
  ["eyJ", /eyJ[\w-]{8,2048}\.[\w-]{8,16384}\.[\w-]*/],
  [":AA", /(?:bot)?\d{8,10}:AA[\w-]{30,}/],
];

const PREFIXES = PREFIXED.map(([prefix]) => prefix).join("|");
const KEYS = [
  ...PREFIXED.map(([prefix, rest]) => `(?:${prefix})${rest.source}`),
  ...OTHER.map(([, { source }]) => source),
];
/** A key also starts after a line break that JSON or a URL has escaped. */
const KEY = new RegExp(String.raw`(?:(?<![\w-])|(?<=\\[nrt]|%[0-9A-F]{2}))(?:${KEYS.join("|")})`, "g");
/** Such as sk-learn-compatible-estimators. */
const WORDS = /^[a-z\d]{1,15}(?:[_-][a-z]{1,15}){3,}$/;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{1,48}-----|$)/gs;

/** The first group stays, and the rest of the match is the secret. */
const PLACES = [
  /(authorization\\{0,8}["']?[:=] {0,4}\\{0,8}["']?(?:basic|bearer|token|bot|apikey) )(?!(?:token|key|undefined|null|your\w*)\b)[\w.~+/=-]+/gi,
  /(\bbearer )(?=[\w.~+/=-]{16})(?![a-z_-]{1,24}(?![\w.~+/=-]))[\w.~+/=-]+/gi,
  /(\bcookie: )(?=[\w.-]{1,64}=)[^\r\n"'\\]+/gi,
  /(:\/\/[^\s/:@"']{0,256}:)(?![$<{]|password@)[^\s/"']{1,256}(?=@)/g,
  /(:\/\/)(?=[a-z_-]{0,64}\d)[\w-]{24,256}(?=@)/gi,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/g,
  /(\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[^\s:"']{1,128}:)(?!\$)[^\s"'\\]+/g,
  /(\b(?:mysql\w{0,5} [^\n]{0,200}?(?<= )-p|mysql\w{0,5} -p|sshpass -p ?)["']?)(?!\$)[^\s"'\\]+/g,
  /((?:auth=|BasicAuth)\(["'][^"'\n]{1,128}["'], ?["'])[^"'\n]+/g,
];

/** Some part of every form, also as JSON escapes it. Looking back from a rare character is twenty times faster. */
export const FORM_CLUE = new RegExp(
  [
    `[_-](?<=${PREFIXES}|-----)`,
    ...OTHER.map(([clue]) => clue),
    /@(?<=:\\*\/\\*\/[^@\s]*@)|\\u00[2-7]|ks[./\\](?<=hooks.)|-(?<= -)(?:[up]|-user)/.source,
  ].join("|"),
);

export function maskForms(text: string): string {
  const keyless = text.replace(PRIVATE_KEY, MASK).replace(KEY, (key) => (WORDS.test(key) ? key : MASK));
  return PLACES.reduce((masked, place) => masked.replace(place, `$1${MASK}`), keyless);
}
