import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { checkAlerts } from "../../../src/features/alerts/index.ts";
import { releases } from "../../../src/features/releases/index.ts";
import { signedInOperator } from "../../support/operator.ts";
import { silentLog, startTestService } from "../../support/service.ts";
import { ERROR, OK, START_MS, trace } from "../../support/spans.ts";

async function withWebhook(events: string[]) {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push(await json(request));
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const service = await startTestService({ background: false });
  onTestFinished(async () => {
    receiver.close();
    await service.close();
  });
  const op = await signedInOperator(service.url, service.store);
  const body = JSON.stringify({ url: `http://127.0.0.1:${receiver.address().port}`, events });
  await op.request("/v1/webhook", { method: "PUT", headers: { "content-type": "application/json" }, body });
  const [job] = releases.jobs({ store: service.store, log: silentLog });
  async function check() {
    await Promise.all([job.step(), job.step()]);
    await checkAlerts(service.store);
    return received.splice(0);
  }
  return { service, op, check };
}

test("a waiting candidate is announced once", async () => {
  const { op, check } = await withWebhook(["candidate_waiting"]);
  const { id } = await op.propose("main", { prompt: { text: "p" } });
  expect(await check()).toMatchObject([{ event: "candidate_waiting", agent: "main", details: { release_id: id } }]);
  expect(await check()).toEqual([]);
});

test("a release whose turns fail far more often is announced once, and an event that was not chosen never", async () => {
  const { service, op, check } = await withWebhook(["rollback_recommended"]);
  async function sendTurns(later: number, status: typeof OK, values = {}) {
    const start = Date.now() - START_MS + later;
    await service.send(
      Array.from({ length: 25 }, () => trace()).flatMap(({ agent, tool }) => [
        agent(1, null, { "spanwheel.agent": "main", ...values }, { start }),
        tool(2, 1, "t", {}, { start, status }),
      ]),
    );
    await service.settled();
  }
  await sendTurns(-60_000, OK);
  const { id, digest } = await op.approve(await op.propose("main", { prompt: { text: "p" } }));
  await op.propose("main", { prompt: { text: "q" } });
  expect(await check()).toEqual([]);

  await sendTurns(1, ERROR, { "spanwheel.release.digest": digest });
  const text = expect.stringContaining("turns with a failed tool call rose from 0% to 100%");
  expect(await check()).toMatchObject([{ event: "rollback_recommended", text, details: { release_id: id } }]);
  expect(await check()).toEqual([]);
});
