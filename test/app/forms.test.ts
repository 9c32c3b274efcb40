import { afterAll, expect, test } from "vitest";
import { signedInOperator } from "../support/operator.ts";
import { startTestService } from "../support/service.ts";

const service = await startTestService();
afterAll(() => service.close());
const op = await signedInOperator(service.url, service.store);

const put = (path: string, body: unknown, headers = {}) =>
  op.request(path, {
    method: "PUT",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });

test.each([
  [{ repeats: 21 }, "repeats", "must be at most 20"],
  [{ repeats: 1.5 }, "repeats", "must be a whole number"],
  [{ repeats: "two" }, "repeats", "must be a number"],
  [{ max_cost: 0 }, "max_cost", "must be more than 0"],
  [{ judge: { base_url: "http://models.example" } }, "judge.name", "must be given"],
  [{ judge: { base_url: "http://models.example", name: "" } }, "judge.name", "must not be empty"],
  [{ judge_dimensions: { tone: "x".repeat(1001) } }, "judge_dimensions.tone", "must have at most 1000 characters"],
])("invalid input is refused in plain words, with its field: %#", async (body, field, message) => {
  expect(await (await put("/v1/agents/a/loop-settings", body)).json()).toEqual({
    error: "invalid",
    message: `${field}: ${message}`,
    fields: [{ field, message }],
  });
});

test.each([
  [{ repeat: 2 }, "there is no field named repeat"],
  [[], "the body must be an object"],
])("a fault of the whole body names no field: %j", async (body, message) => {
  expect(await (await put("/v1/agents/a/loop-settings", body)).json()).toEqual({ error: "invalid", message });
});

test.each([
  ["/v1/agents/b/loop-settings", "", { repeats: 2 }, { repeats: 3 }],
  ["/v1/agents/b/memory-settings", "", { max_tokens: 2 }, { max_tokens: 3 }],
  ["/v1/webhook", "", { url: null, silent_after_minutes: 2 }, { url: null, silent_after_minutes: 3 }],
  ["/v1/retention", "", { days: 2 }, { days: 3 }],
  ["/v1/content-policies", "/b", { content: "drop" }, { content: "keep" }],
])("of two saves to %s from one version, one is a conflict", async (read, rest, mine, theirs) => {
  const path = read + rest;
  const ifUnchanged = (response: Response) => ({ "if-match": response.headers.get("etag") });
  const seen = ifUnchanged(await op.request(read));
  const answers = await Promise.all([put(path, mine, seen), put(path, theirs, seen)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);

  expect((await put(path, mine, ifUnchanged(answers.find(({ ok }) => ok)))).status).toBe(200);
  expect((await put(path, theirs)).status).toBe(200);
});
