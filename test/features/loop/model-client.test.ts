import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openAiModel } from "../../../src/features/loop/library.ts";
import { answering, startRelay } from "../../support/relay.ts";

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
