import { expect, test } from "vitest";
import { stablePromptHash } from "../../src/model/prompt-hash.ts";

const STABLE = "You are a personal assistant.\n\n## Tools\nexec";
const prompt = (session: string, stable = STABLE) => `${stable}\n<!-- OPENCLAW_CACHE_BOUNDARY -->\nsession=${session}`;
const RELEASE = "<!-- spanwheel:release abc123 -->\nCheck exit codes.\n<!-- /spanwheel:release -->";
const framed = (text: string) =>
  `---\n\nOpenClaw plugin-injected system context. This block is not workspace file content.\n\n${text}\n\n---`;

test("the recipe is fixed", () => {
  // printf 'a b' | sha256sum
  expect(stablePromptHash(" a\r\n\n b\n")).toBe("v1:c8687a08aa5d6ed2044328fa6a697ab8e96dc34291e8c2034ae8c38e6fcc6d65");
});

test.each([
  ["another session", prompt("two")],
  ["Windows line ends", prompt("one").replaceAll("\n", "\r\n")],
  ["a release appended", `${prompt("one")}\n\n${framed(RELEASE)}`],
  ["a release prepended", `${framed(RELEASE)}\n\n${prompt("one")}`],
  ["a release without the host's frame", prompt("one", `${STABLE}\n\n${RELEASE}\n`)],
])("is the same with %s", (_, variant) => {
  expect(stablePromptHash(variant)).toBe(stablePromptHash(prompt("one")));
});

test("another plugin's text counts, with or without a release beside it", () => {
  const withOther = (text: string) => stablePromptHash(`${framed(text)}\n\n${prompt("one")}`);
  expect(withOther(`Be brief.\n\n${RELEASE}`)).toBe(withOther("Be brief."));
  expect(withOther("Be brief.")).not.toBe(stablePromptHash(prompt("one")));
});
