import { expect, test } from "vitest";
import { maskSecrets } from "../../src/domain/secrets.ts";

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

test.each([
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
])("a megabyte of %s is got through", (piece) => {
  expect(maskSecrets(`${piece.repeat(2 ** 20 / piece.length)}"\npassword=hunter2`)).not.toContain("hunter2");
});
