import { expect, test } from "vitest";
import { releaseBlock } from "../../src/model/release.ts";
import { dropped } from "../features/privacy/dropped.ts";
import { decoded, trace } from "../support/spans.ts";
import { turnsOf } from "./dialects/captures.ts";

const digest = `v1:${"a".repeat(64)}`;
const prompt = (text: string) => ({ "gen_ai.system_instructions": text });
const [plain, released] = [prompt("Be kind."), prompt(`Be kind.\n${releaseBlock(digest, "Be brief.")}`)];
const { agent, model } = trace();

test.each([
  ["a model call", [model(2, 1, released)], digest],
  ["the outer of two reports of a call", [model(2, 1, released), model(3, 2)], digest],
  ["only an earlier call", [model(2, 1, released), model(20, 1, plain)], null],
])("a release in the prompt of %s counts the same once content is dropped", (_, calls, release_digest) => {
  const spans = decoded([agent(1, null), ...calls]);
  const [[whole], [bare]] = [turnsOf([spans]), turnsOf([dropped(spans)])];
  expect(whole).toMatchObject({ release_digest, prompt_hash: expect.any(String) });
  expect(bare).toMatchObject({ release_digest, prompt_hash: whole.prompt_hash, system_prompt: null });
});
