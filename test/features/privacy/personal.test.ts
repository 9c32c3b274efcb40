import { expect, test } from "vitest";
import { PolicySettings } from "../../../src/model/content-policy.ts";
import { maskOf } from "../../../src/model/masks.ts";

const personal = maskOf(PolicySettings.parse({ mask_personal: ["email", "phone", "card"] }));
const matching = (...mask_patterns: string[]) => maskOf(PolicySettings.parse({ mask_patterns }));

test.each([
  ["Write to zoë.o+x@mail.example.co.uk.", "Write to [email]."],
  ["/users?mail=ann%40example.org&a=1", "/users?mail=[email]&a=1"],
  [String.raw`{'to': 'x\nann@example.org'`, String.raw`{'to': 'x\n[email]'`],
  ["+44 20 7946 0958, +14155550132 or (415) 555-0132", "[phone], [phone] or [phone]"],
  ["415-555-0132; 020 7946 0958; my phone is 4155550132.", "[phone]; [phone]; my phone is [phone]."],
  ["4111 1111 1111 1111, 5555-5555-5555-4444 and 378282246310005", "[card], [card] and [card]"],
  ['{"phone": 4155550132, "card": 4111111111111111}', '{"phone": "[phone]", "card": "[card]"}'],
])("%s is masked", (text, masked) => {
  expect([personal(text), personal(masked)]).toEqual([masked, masked]);
});

test.each([
  "2024-05-20 15:00:00 +0200, 1716217200000 ms, order 4155550132, 0.4111111111111111",
  "4111 1111 1111 1112 is no card, nor is credit_card_4421486",
  "git@github.com:a/b.git react@19.3.1 logo@2x.png 192.168.100.2001",
  "123e4567-e89b-12d3-a456-426614174000",
])("%s stays", (text) => {
  expect(personal(text)).toBe(text);
});

test("a pattern masks values, keeps JSON valid, and leaves what it masked", () => {
  const mask = matching("[a-z]{4,}.?");
  expect(mask('{"role":"a user","n":1}')).toBe('{"role":"a [masked]","n":1}');
  expect(mask("[masked]")).toBe("[masked]");
});

test("a pattern is found wherever it stands in a long text, and nowhere else", () => {
  const text = "EMP-123456 xEMP-123456 EMP-1234567 ".repeat(2000);
  expect(matching("\\bEMP-\\d{6}\\b")(text)).toBe("[masked] xEMP-123456 EMP-1234567 ".repeat(2000));
  expect(matching("x+")(`a${"x".repeat(9000)}b`)).toBe("a[masked]b");
});

test("a pattern that would backtrack for ever is got through", () => {
  const text = `${"a".repeat(100_000)}!`;
  expect(matching("(a+)+b")(text)).toBe(text);
});
