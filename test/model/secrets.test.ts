import { expect, test } from "vitest";
import { maskSecrets } from "../../src/model/secrets.ts";

const filler = "a1B2".repeat(9);
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

const MASKED = [
  [`key sk-ant-api03-${filler}.`, "key [masked]."],
  [`github_pat_${filler} xoxb-${filler} AKIA${"A1".repeat(8)}`, "[masked] [masked] [masked]"],
  [`eyJ${filler}.eyJ${filler}.${filler}`, "[masked]"],
  [`https://api.example/bot123456789:AA${filler}/getMe`, "https://api.example/[masked]/getMe"],
  [`a\n${pem("BEGIN")}\n${filler}\n${pem("END")}\nb`, "a\n[masked]\nb"],
  [`${pem("BEGIN")}\n${filler}`, "[masked]"],
  ['curl -H "Authorization: Bearer abc.def" x', 'curl -H "Authorization: Bearer [masked]" x'],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [masked]"],
  ["Cookie: a=1; sid=xyz", "Cookie: [masked]"],
  ["postgres://app:hunter2@db/main", "postgres://app:[masked]@db/main"],
  ["export DB_PASSWORD=hunter2; run", "export DB_PASSWORD=[masked]; run"],
  ["AWS_SECRET_ACCESS_KEY = ab/cd+ef", "AWS_SECRET_ACCESS_KEY = [masked]"],
  ["secret: swordfish\ntoken: abc123 # ours", "secret: [masked]\ntoken: [masked] # ours"],
  ["password: 'two words'", "password: '[masked]'"],
  ["login --api-key hunter2 -v", "login --api-key [masked] -v"],
  ["/feed?access_token=abc123&page=2", "/feed?access_token=[masked]&page=2"],
  ['{"clientSecret": "x y", "n": 1}', '{"clientSecret": "[masked]", "n": 1}'],
  ['{"password":"it\'s \\"odd\\""}', '{"password":"[masked]"}'],
  ['sent {"password": "a \\"b\\"", "n": 1} and', 'sent {"password": "[masked]", "n": 1} and'],
  ['{"password": 123456789}', '{"password": "[masked]"}'],
  [
    '{"set-cookie": [ "a=hunter2", 1, "b=2" ], "n": ["x"]}',
    '{"set-cookie": [ "[masked]", 1, "[masked]" ], "n": ["x"]}',
  ],
];

test.each(MASKED)("masks %s", (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
  expect(maskSecrets(masked)).toBe(masked);
});

const HEX = "9f8e7d6c5b4a39281706f5e4d3c2b1a0";

/** Each has its secret between « and ». */
test.each([
  `API key: «${HEX}»`,
  `Here is my api key «${HEX}», thanks`,
  `**API Key:** \`«${HEX}»\``,
  `API key:\n  «${HEX}»\nthanks`,
  `the key is «${HEX}».`,
  `use the token «${HEX}» for now`,
  "my password is «hunter2»",
  "My password is «swordfish».",
  "my password is «swordfish» and my name is Ada",
  "The password for the staging db is «Tr0ub4dor&3», keep it safe",
  "Password for admin: «s3cr3t!x»",
  "log in with user bob and password «Winter2024!»",
  'change my password to "«blue horse»"',
  "passcode: «4821»",
  "my password is «sunshine» please help",
  "Password: «swordfish», user: bob",
  "pw: «Hunter2024»",
  "password=«Summer(2024)x»",
  "API key (prod): «8f7d6s5a4f3d2s1a»",
  "POSTGRES_PASSWORD=«mysecretpassword»\nPORT=5432",
  "DB_PASS=«swordfish»",
  "SMTP_PASSWORD=«p@ss;w(rd»",
  `STRIPE_KEY=«${HEX}»`,
  `SECRET_KEY_BASE=«${HEX}»`,
  "[db]\npassword = «swordfish»\nport = 1",
  "- name: DB_PASSWORD\n  value: «swordfish»",
  '[{"name": "DB_PASSWORD", "value": "«swordfish»"}, {"value": "kept"}]',
  '["psql", "--password", "«swordfish»", "shop"]',
  "<password>«swordfish»</password>",
  "Server=db;User Id=sa;Pwd=«Abc12345»;Encrypt=true",
  `AccountName=a;AccountKey=«${HEX}+/==»;EndpointSuffix=x`,
  "redis://:«p@ss»@cache:6379/0",
  `https://«${HEX}»@errors.example/7`,
  `https://maps.example/?key=«${HEX}»&q=Oslo`,
  `https://files.example/a?sv=1&sig=«${HEX}%3D»`,
  `https://hooks.slack.com/services/«T01/B02/${HEX}»`,
  `X-Api-Key: «${HEX}»`,
  "curl -s -u ada:«swordfish» https://example.org",
  "mysql -u root -p«swordfish» shop",
  "{'user': 'ada', 'password': '«swordfish»', 'n': 1}",
  "{'Authorization': 'Basic «dXNlcjpwYXNz»'}",
  "Settings(api_key=SecretStr('«swordfish»'), token=b'«abc123»')",
  'os.environ["API_KEY"] = "«swordfish»"',
  'password: str = "«swordfish»"',
  "get(url, auth=('ada', '«swordfish»'))",
  "'password' => '«swordfish»'",
  JSON.stringify({ body: JSON.stringify({ inner: JSON.stringify({ password: "«swordfish»" }) }) }),
  String.raw`cut short: {"body": "{\"password\": \"«swordfish»\", \"note\": \"a\n«sk-${HEX}»`,
  ...["SG.abcdefgh12345678.", "shpat_", "dop_v1_", "lin_api_", "tvly-", "hvs.", "dapi", "GOCSPX-", "r8_", "ntn_"].map(
    (prefix) => `use «${prefix}${HEX}» here`,
  ),
])("masks only the secret in %s", (marked) => {
  const masked = marked.replace(/«.*?»/g, "[masked]");
  expect(maskSecrets(marked.replace(/[«»]/g, ""))).toBe(masked);
  expect(maskSecrets(masked)).toBe(masked);
});

test.each([
  "Error: invalid token: expired",
  "password reset link sent",
  "Your password is incorrect. The API key is missing.",
  "My password is not working, and the token is 3 days old",
  "Password: must be at least 8 characters",
  "password: required",
  "my password is definitely right",
  "Reset your password: https://example.org/reset?u=12",
  "The secret is practice.",
  "auth: oauth2, pass: 123456, token: 128000",
  "The secret is patience with customers",
  "SyntaxError: Unexpected token: identifier",
  "Unexpected token '<' at position 0",
  "KeyError: 'api_key'",
  'File "auth.py", line 12, in login\n    token = fetch_token(user, password=password)',
  "client = OpenAI(api_key=os.environ['OPENAI_API_KEY'])",
  "client = Client(api_key=api_key, token=self.token)",
  "const apiKey = process.env.API_KEY;\nconst token = await sign(user);",
  "self.password = password\nself.api_key = default_api_key\n",
  "def login(password: Optional[str] = None, secret: SecretStr):",
  "interface Login {\n  password: string;\n  apiKey: ApiKey;\n}",
  'password = input("Password: ")',
  'headers = {"Authorization": f"Bearer {token}"}',
  "Authorization: Bearer <token>",
  "API_KEY=your-api-key-here\nPWD=/home/ada1",
  "prompt_tokens=1234567, max_token: 4096, token_count: 1234567",
  '{"logprobs": [{"token": "Hello", "logprob": -0.0123456}], "authorization": "approved", "cookie": "oat"}',
  '{"required": ["password", "email"], "password": {"type": "string"}}',
  '{"boarding_pass": "BP123456", "key": "PROJ-1234", "pass": true}',
  `cache key: ${HEX}, idempotency_key=${HEX}, commit ${HEX}`,
  "pip install sk-learn-compatible-estimators; npm_config_update_notifier=false; hf_hub_download_with_retries()",
  "usage: login --password PASSWORD",
  "Bearer authentication-scheme is used",
  "src/auth/token.ts:123456 and https://example.org/auth/login2",
  '{"max_tokens": 4096, "next_page_token": "abc", "token": null}',
  '{"token": [], "a": ["x"], "secret": 1, "b": ["y"], "credentials": [{"user": "ada"}, "z"]}',
  "task-list-for-the-quarterly-report",
  "function login(password: string) { return token === other }",
  "TOKEN=$GITHUB_TOKEN",
  "the bearer of bad news",
  "Protected credentials: `list` metadata first",
  "http://localhost:4318/a@b",
])("leaves %s alone", (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test.each([...MASKED.map(([text]) => text), "password:", 'token="', "cookie: "])(
  "JSON holding %s stays JSON",
  (text) => {
    const masked = JSON.parse(maskSecrets(JSON.stringify({ text, after: "kept" })));
    expect(masked.after).toBe("kept");
    expect(masked.text).not.toMatch(/hunter2|a1B2|123456789|odd/);
  },
);

test.each([
  "eyJ",
  "sk-",
  "://a:",
  "password=",
  "--a",
  "bearer ",
  pem("BEGIN"),
  "1",
  "token ",
  'token="',
  "[",
  "eyJaaaaaaaa.",
  "key=",
  "token=a(",
  "pwd=/",
  "password for ",
  "curl ",
  "mysql ",
  "password:\n",
])("a megabyte of %s is got through", (piece) => {
  expect(maskSecrets(`${piece.repeat(2 ** 20 / piece.length)}"\npassword=hunter2`)).not.toContain("hunter2");
});

test("an image stays whole where part of it looks like a key, and the text beside it is masked", () => {
  const image = `data:image/png;base64,${filler.repeat(500)}/AIza${filler}+${filler}==`;
  const message = (key: string) => JSON.stringify([{ image }, { text: `use ${key}` }]);
  expect(maskSecrets(message(`sk-${filler}`))).toBe(message("[masked]"));
  expect(maskSecrets(`${filler.repeat(500)} AIza${filler}`)).toMatch(/ \[masked\]$/);
  expect(maskSecrets(JSON.stringify({ private_key: filler.repeat(500) }))).toBe('{"private_key":"[masked]"}');
});
