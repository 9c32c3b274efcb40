import { afterAll, beforeAll, expect, test } from "vitest";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { DECLINED, spansOf, turn } from "../../support/turns.ts";

const TEXTS = ["You sell hats.\nBe brief.", "You sell hats.\nBe kind.", "You sell caps.\nBe kind."];

let service: TestService;
let hashes: string[];

beforeAll(async () => {
  service = await startTestService();
  const told = [0, 1, 1, 2, 0].map((version, at) => ({
    prompt: TEXTS[version],
    start: at * 5000,
    calls: version === 1 ? [["pay", {}, DECLINED]] : [],
  }));
  await service.send(spansOf([...told, {}, { agent: "desk", prompt: "Secret.", start: 7000 }].map(turn)));
  hashes = (await service.get("/v1/prompts?agent=shop&order=asc")).items.map(({ prompt_hash }) => prompt_hash);
});
afterAll(() => service.close());

test("versions are listed with their results, the newest first", async () => {
  expect((await service.get("/v1/prompts?agent=shop")).items).toMatchObject([
    { prompt_hash: hashes[2], turns: 1, failed_tool_calls: 0 },
    { prompt_hash: hashes[1], turns: 2, failed_tool_calls: 2 },
    { prompt_hash: hashes[0], turns: 2, first_at: "2026-01-15T12:00:00.000Z", last_at: "2026-01-15T12:00:20.000Z" },
  ]);
});

test("a version has its text, and a diff against the one before it or any other", async () => {
  const changes = ({ diff }) => diff.split("\n").filter((line) => /^[+-]\w/.test(line));
  expect(await service.get(`/v1/prompts/${hashes[0]}`)).toMatchObject({ text: TEXTS[0], against: null, diff: null });
  const last = await service.get(`/v1/prompts/${hashes[2]}`);
  expect([last.against.text, changes(last)]).toEqual([TEXTS[1], ["-You sell hats.", "+You sell caps."]]);
  expect(changes(await service.get(`/v1/prompts/${hashes[2]}?against=${hashes[0]}`))).toHaveLength(4);
});

test("a bound key cannot read another agent's prompt, even as the other side of a diff", async () => {
  const [{ prompt_hash: theirs }] = (await service.get("/v1/prompts?agent=desk")).items;
  const shop = clientOf(service.url, (await makeKey(service.store, { scopes: ["read"], agent: "shop" })).key);
  const answers = [theirs, `${hashes[0]}?against=${theirs}`, hashes[0]].map((path) =>
    shop.request(`/v1/prompts/${path}`),
  );
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([404, 404, 200]);
});
