import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startSpanwheel } from "../../../src/agent/sdk/index.ts";
import { startTestService } from "../../support/service.ts";

test("feedback from inside and after a turn reaches it, and a refusal is a warning", async () => {
  const service = await startTestService();
  const warnings = [];
  const spanwheel = startSpanwheel({
    agent: "support",
    endpoint: service.url,
    onWarning: (text) => warnings.push(text),
  });
  await spanwheel.turn({ conversationId: "c" }, async ({ trajectoryId }) => {
    expect(await spanwheel.feedback({ trajectoryId, source: "verification", name: "tests", score: true })).toBe(true);
    return "done";
  });
  expect(await spanwheel.feedback({ conversationId: "c", correction: "Use password=hunter2hunter2" })).toBe(true);
  for (const score of [3, Number.NaN])
    expect(await spanwheel.feedback({ conversationId: "c", comment: "x", score })).toBe(false);
  await spanwheel.shutdown();
  await service.settled();
  expect(await service.trajectories()).toMatchObject([
    {
      reward: 1,
      reward_source: "verification",
      feedback: [{ name: "tests" }, { correction: "Use password=[masked]" }],
    },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/400 .*from 0 to 1/), expect.stringMatching(/NaN/)]);
  await service.close();
});

test("a retry repeats the same time and id, and a dead service costs one warning", async () => {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push([request.url, await json(request)]);
    response.writeHead(seen.length === 1 ? 503 : 201).end('{"id": "fb_1"}');
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const warnings = [];
  const endpoint = `http://127.0.0.1:${server.address().port}/behind/proxy`;
  const spanwheel = startSpanwheel({ agent: "a", endpoint, onWarning: (text) => warnings.push(text) });
  expect(await spanwheel.feedback({ runId: "r", score: 1 })).toBe(true);
  const sent = expect.objectContaining({ given_at: expect.any(String), idempotency_id: expect.any(String) });
  expect(seen).toEqual([["/behind/proxy/v1/feedback", sent], seen[0]]);
  server.close().closeAllConnections();
  expect(await spanwheel.feedback({ runId: "r", score: 1 })).toBe(false);
  expect(warnings).toEqual([expect.stringMatching(/feedback was not delivered/)]);
  await spanwheel.shutdown();
});
