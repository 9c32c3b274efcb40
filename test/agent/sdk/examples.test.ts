import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { serviceForTests } from "./support.ts";

const harness = serviceForTests();

async function run(example: string, args: string[] = [], env = {}) {
  const { stdout, ...ending } = await harness.node([`examples/${example}/agent.ts`, ...args], env);
  expect(ending).toEqual({ code: 0, stderr: "" });
  const turn = (await harness.turnsOf(`example-${example}`)).at(-1);
  expect(stdout).toContain(turn.output);
  return { turn, stdout };
}

test("the SDK example shows two failures that were never thrown", async () => {
  const { turn, stdout } = await run("sdk");
  expect(stdout).toContain(`trajectories show ${turn.id}`);
  expect(turn).toMatchObject({
    outcome: "ok",
    model_calls: [{ outcome: "ok" }, { outcome: "ok" }],
    tool_calls: [
      { name: "find_order", outcome: "ok", evidence: "stated" },
      { name: "find_order", outcome: "failed", error: "no order B-99" },
      { name: "print_invoice", outcome: "failed", exit_code: 3 },
    ],
  });
});

test("the Vercel AI example shows a stated success and a returned 404", async () => {
  const { turn } = await run("vercel-ai");
  expect(turn).toMatchObject({ outcome: "ok", input: expect.stringContaining("Lisbon"), model_calls: [{}, {}] });
  expect(turn.tool_calls.map((call) => [call.arguments.city, call.outcome, call.evidence]).sort()).toEqual([
    ["Atlantis", "failed", "http_status"],
    ["Lisbon", "ok", "stated"],
  ]);
});

test.each(["sdk", "vercel-ai"])("the %s example calls the endpoint that the environment names", async (example) => {
  const server = createServer(async (request, response) => {
    const { model } = (await json(request)) as { model: string };
    const message = {
      role: "assistant",
      content: `${request.url} ${model} ${request.headers.authorization?.slice(7)}`,
    };
    const usage = { prompt_tokens: 100, completion_tokens: 10 };
    response.end(JSON.stringify({ model, choices: [{ index: 0, message, finish_reason: "stop" }], usage }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const OPENAI_BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const { turn } = await run(example, ["Hello?"], { OPENAI_BASE_URL, OPENAI_MODEL: "named", OPENAI_API_KEY: "k" });
  expect(turn).toMatchObject({
    input: "Hello?",
    output: "/v1/chat/completions named k",
    usage: { input_tokens: 100, output_tokens: 10 },
  });
});
