import { expect, test } from "vitest";
import { encodeProtobuf } from "../../../src/otlp/index.ts";
import { capturesIn, loadCapture, outcomesOf, turnsOf } from "../../analysis/dialects/captures.ts";
import { attributes, decoded, ERROR, encodeJson, result, spansIn, trace } from "../../support/spans.ts";
import { screened } from "./support.ts";

const POLICY = { agent: "*", content: "keep", mask_secrets: true, services: [] };
const masked = (spans) => screened(spans, POLICY);
const BODY = "Zq7".repeat(12);
const KEY = `sk-${BODY}`;
const { agent, tool, span } = trace();

const FORMS = [
  ..."sk- swk_ rk_live_ sk_test_ gho_ github_pat_ whsec_ npm_ hf_ gsk_ glpat- xai- pypi- xoxb- xapp- AIza ya29. 123456789:AA eyJhbGciOiJ9."
    .split(" ")
    .map((prefix) => `${prefix}${BODY}${prefix.startsWith("eyJ") ? ".x" : ""}`),
  ..."password passwd passphrase secret apikey access_key private-key signingKey ENCRYPTION_KEY token credentials cookie"
    .split(" ")
    .flatMap((name) => [`${name}=${BODY}`, JSON.stringify({ [name]: BODY })]),
  `Bearer ${BODY}`,
  `Authorization: Basic ${BODY}`,
  `postgres://app:${BODY}@db/shop`,
  `-----BEGIN RSA PRIVATE KEY-----\n${BODY}`,
  `{"\\u0074oken":"${BODY}"}`,
  `AKIA${"ZQ7".repeat(5)}A`,
  `ASIA${"ZQ7".repeat(5)}A`,
];

test("every form of secret is masked when it stands alone", async () => {
  const spans = await masked(decoded(FORMS.map((text, index) => span(index + 1, null, "s", { text }))));
  expect(spans.map((one) => one.attributes.get("text")).filter((text) => /zq7/i.test(String(text)))).toEqual([]);
});

test("a secret is masked wherever a span can hold it, and the rest keeps its value and type", async () => {
  const held = attributes({ note: KEY });
  const values = {
    ...result({ exit_code: 2, env: { API_KEY: BODY } }),
    "http.request.header.authorization": [BODY],
    nested: { deep: [KEY] },
    ratio: 0.5,
  };
  const fields = {
    status: { ...ERROR, message: `bad key ${KEY}` },
    events: [{ name: `using ${KEY}`, attributes: held }],
    links: [{ attributes: held }],
  };
  const stored = await masked(
    decoded([agent(1, null), tool(2, 1, "sh", values, fields), span(3, 1, `GET /?token=${BODY}`)], {
      "service.name": "shop",
      "process.command_args": [KEY],
    }),
  );
  expect(encodeProtobuf(stored).includes(BODY)).toBe(false);
  expect(turnsOf([stored])[0].tool_calls).toMatchObject([
    { outcome: "failed", exit_code: 2, error: "bad key [masked]", result: { env: { API_KEY: "[masked]" } } },
  ]);
  expect(spansIn(encodeJson(stored))[1].attributes).toContainEqual({ key: "ratio", value: { doubleValue: 0.5 } });
});

test("numbers and bytes under a secret's name are masked, and counts and flags stay", async () => {
  const values = { password: 48213977, "card.secret": [48213977.5], max_token: 512, has_cookie: true, size: 48213977 };
  const sent = span(1, null, "s", values);
  sent.attributes.push({ key: "api_key", value: { bytesValue: btoa(BODY) } });
  const expected = { ...values, password: "[masked]", "card.secret": ["[masked]"], api_key: "[masked]" };
  const stored = await masked(decoded([sent]));
  expect(Object.fromEntries(stored[0].attributes)).toEqual(expected);
  expect(spansIn(encodeJson(stored))[0].attributes).toEqual(attributes(expected));
});

test("ids that look like keys stay, and a span without a secret keeps its bytes", async () => {
  const sent = decoded([
    agent(1, null, { "user.id": KEY, "gen_ai.usage.input_tokens": "1234567", note: "a token of thanks" }),
  ]);
  expect((await masked(sent))[0].bytes).toBe(sent[0].bytes);
});

test("masking changes no outcome in captures of real instrumentation", async () => {
  const spans = capturesIn("shop").map((name) => loadCapture("shop", name).requests.flat());
  const judged = (requests) => turnsOf(requests).map((turn) => [turn.outcome, turn.usage, outcomesOf(turn)]);
  expect(judged(await Promise.all(spans.map(masked)))).toEqual(judged(spans));
});
