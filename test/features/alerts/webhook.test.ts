import { createHmac } from "node:crypto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { checkAlerts } from "../../../src/features/alerts/index.ts";
import { DAY } from "../../../src/lib/time.ts";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { ERROR, OK, START_MS, trace } from "../../support/spans.ts";
import { webhookReceiver } from "./receiver.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
let receiver: Awaited<ReturnType<typeof webhookReceiver>>;
let secret: string;

beforeEach(async () => {
  receiver = await webhookReceiver();
  service = await startTestService({ background: false });
  op = await signedInOperator(service.url, service.store);
  const body = JSON.stringify({ url: receiver.url });
  ({ secret } = await (
    await op.request("/v1/webhook", { method: "PUT", headers: { "content-type": "application/json" }, body })
  ).json());
});
afterEach(async () => {
  vi.useRealTimers();
  await service.close();
});

async function check() {
  await Promise.all([checkAlerts(service.store), checkAlerts(service.store)]);
  return receiver.received.splice(0).map(({ body }) => JSON.parse(body));
}
const skipAhead = (minutes: number) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + minutes * 60_000 });
const calls = (name: string, failed: number, ok: number, ago: number) =>
  service.send(
    Array.from({ length: failed + ok }, (_, index) =>
      trace().tool(1, null, name, {}, { start: Date.now() - ago - START_MS, status: index < failed ? ERROR : OK }),
    ),
  );

test("a test message is signed, and the URL's path stays out of the audit log", async () => {
  expect(await op.call("/v1/webhook/test", {})).toEqual({ ok: true, detail: "HTTP 200" });
  expect(receiver.received[0].signature).toBe(
    `sha256=${createHmac("sha256", secret).update(receiver.received[0].body).digest("hex")}`,
  );
  const audit = JSON.stringify(await op.get("/v1/audit"));
  expect([audit.includes("webhook.set"), audit.includes("private-path")]).toEqual([true, false]);
});

test("an alert is sent once, and again only if delivery failed", async () => {
  const alert = { id: "cycle:1", event: "cycle_finished", agent: "main", text: "Done.", details: { cycle_id: "1" } };
  await service.store.alerts.enqueue([alert]);
  receiver.status = 500;
  expect(await check()).toHaveLength(1);
  expect((await op.get("/v1/webhook")).last_delivery).toMatchObject({ ok: false, detail: "HTTP 500" });
  receiver.status = 200;
  expect(await check()).toEqual([]);
  skipAhead(2);
  expect(await check()).toMatchObject([alert]);
  await service.store.alerts.enqueue([alert]);
  skipAhead(60);
  expect(await check()).toEqual([]);
});

test("an alert is given up after ten attempts", async () => {
  await service.store.alerts.enqueue([{ id: "a", event: "cycle_finished", agent: "main", text: "Done.", details: {} }]);
  receiver.status = 500;
  const tries = [];
  for (let day = 0; day < 11; day++) {
    tries.push((await check()).length);
    vi.setSystemTime(Date.now() + DAY);
  }
  expect(tries).toEqual([...Array(10).fill(1), 0]);
});

test("silence is reported once, after the set time", async () => {
  await calls("t", 0, 1, 0);
  skipAhead(59);
  expect(await check()).toEqual([]);
  skipAhead(2);
  expect(await check()).toMatchObject([{ event: "recorder_silent", agent: "test" }]);
  expect(await check()).toEqual([]);
});

test("a jump in failures is reported, with the tool's name inert; a tool that always fails is not", async () => {
  await Promise.all([calls("<!channel>", 2, 98, 2 * DAY), calls("flaky", 50, 50, 2 * DAY)]);
  await Promise.all([calls("<!channel>", 8, 4, 1000), calls("flaky", 8, 4, 1000)]);
  expect(await check()).toMatchObject([
    {
      event: "tool_failures",
      text: "test: 8 of 12 recent calls of &lt;!channel&gt; failed (67%; usually 2%).",
      details: { tool: "<!channel>" },
    },
  ]);
});
