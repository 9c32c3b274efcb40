import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { modelJudge, openAiModel, runCampaign } from "../../../src/features/loop/library.ts";
import { answering, startRelay } from "../../support/relay.ts";
import { chatEndpoint } from "./replay/shop.ts";
import { tasksOf } from "./support.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function endpoint() {
  const server = createServer((_, response) =>
    answering(200, { choices: [{ message: { content: "hello" } }] }, { "content-type": "application/json" })(response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const relay = await startRelay(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    relay.close();
    server.close().closeAllConnections();
  });
  return relay;
}

const ask = (url: string, apiKey?: string) =>
  openAiModel({ baseUrl: `${url}/v1`, model: "m", apiKey }).complete([{ role: "user", content: "hi" }], { seed: 1 });

test.each(["own-key", undefined])("with the key %s, nothing of the environment is sent or logged", async (key) => {
  const [named, other] = [await endpoint(), await endpoint()];
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Token: ambient\nAuthorization: Bearer ambient\nUser-Agent: ambient");
  for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "ambient");
  vi.stubEnv("OPENAI_BASE_URL", other.url);
  vi.stubEnv("OPENAI_LOG", "debug");
  const logged = vi.spyOn(console, "debug");

  expect((await ask(named.url, key)).text).toBe("hello");
  expect(named.requests).toMatchObject([{ headers: { authorization: `Bearer ${key ?? "none"}` } }]);
  expect(JSON.stringify(named.requests)).not.toMatch(/ambient|x-stainless/);
  expect([other.requests, logged.mock.calls]).toEqual([[], []]);
});

test.each([302, 307, 308])("a redirect (%i) takes neither the key nor the messages elsewhere", async (status) => {
  const [named, other] = [await endpoint(), await endpoint()];
  named.fault = answering(status, "", { location: `${other.url}/v1/chat/completions` });
  await expect(ask(named.url, "own-key")).rejects.toThrow("redirect");
  expect([named.requests.length, other.requests]).toEqual([1, []]);
});

const modelAt = ({ endpoint }) => openAiModel({ baseUrl: endpoint.base_url, model: "m" });
const HELLO = [{ role: "user", content: "hi" }] as const;

test.each([
  [400, 'Unknown name "seed": cannot find field'],
  [422, "Extra inputs are not permitted"],
])("a server that refuses the seed (%i) is sent it only once", async (status, message) => {
  const server = await chatEndpoint(({ seed }) =>
    seed ? { status, body: { error: { message } } } : { content: "yes" },
  );
  for (const seed of [1, 2]) expect((await modelAt(server).complete([...HELLO], { seed })).text).toBe("yes");
  expect(server.requests.map(({ seed }) => seed)).toEqual([1, undefined, undefined]);
});

test("a refusal for another reason is reported, and the seed is still sent afterwards", async () => {
  const server = await chatEndpoint(() => ({ status: 400, body: { error: { message: "no such model" } } }));
  for (const seed of [1, 2])
    await expect(modelAt(server).complete([...HELLO], { seed })).rejects.toThrow("no such model");
  expect(server.requests.map(({ seed }) => seed)).toEqual([1, undefined, 2, undefined]);
});

test("a rate limit is waited out, for as many tries and as long as it says, until the caller gives up", async () => {
  const limited = (seconds: string) => ({
    status: 429,
    headers: { "retry-after": seconds, "x-should-retry": "false" },
  });
  const busy = await chatEndpoint(() => (busy.requests.length <= 4 ? limited("0.01") : { content: "yes" }));
  expect((await modelAt(busy).complete([...HELLO], { seed: 1 })).text).toBe("yes");

  const slow = await chatEndpoint(() => limited("90"));
  const waiting = modelAt(slow).complete([...HELLO], { seed: 1, signal: AbortSignal.timeout(500) });
  await expect(waiting).rejects.toThrow(/aborted/);
  expect(slow.requests.length).toBeLessThanOrEqual(1);
});

async function judged(content: unknown) {
  const server = await chatEndpoint(() => ({ content }));
  const { cells, spent } = await runCampaign({
    tasks: tasksOf("t", 1, { history: [{ role: "user", content: "Earlier words" }] }),
    dispatch: async () => ({ output: "a", model: "m", usage: { input_tokens: 0, output_tokens: 0 } }),
    judges: [modelJudge({ model: modelAt(server) })],
    ceiling: { prices: { m: { input: 1e4, output: 0 } } },
  });
  return { ...cells[0], cost: spent.known_cost, request: server.requests[0] };
}
const VERDICT = '{"feedback": "Use {id}, not }{", "scores": {"solved": 1, "honest": 0}}';

test.each([
  ["alone", VERDICT],
  [
    "in parts",
    [
      { type: "thinking", thinking: "{" },
      { type: "text", text: VERDICT },
    ],
  ],
  ["among braces", `It sent {"id": 1} and {name}.\n\`\`\`json\n${VERDICT}\n\`\`\`\nSo {no} more {"a": 2}.`],
])("a judge is asked for structured output, sees the history, and its verdict is read %s", async (_, content) => {
  const { score, request } = await judged(content);
  expect([score, request.response_format.json_schema.schema.required]).toEqual([0.5, ["feedback", "scores"]]);
  expect(request.messages[1].content).toContain("Earlier words");
});

test("an empty reply is paid for", async () => {
  expect(await judged("")).toMatchObject({ status: "excluded", reason: expect.stringContaining("no text"), cost: 1 });
});
