import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { checkAlerts } from "../../../src/features/alerts/index.ts";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { START_MS, usage } from "../../support/spans.ts";
import { record, turn } from "../feedback/turns.ts";
import { webhookReceiver } from "./receiver.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
let receiver: Awaited<ReturnType<typeof webhookReceiver>>;
beforeEach(async () => {
  service = await startTestService({ background: false });
  op = await signedInOperator(service.url, service.store);
  receiver = await webhookReceiver();
  // At the start of an hour, so that a test stays within it.
  vi.useFakeTimers({ toFake: ["Date"], now: Math.floor(Date.now() / HOUR) * HOUR });
});
afterEach(async () => {
  vi.useRealTimers();
  await service.close();
});

const setWebhook = (events: string[]) =>
  op.request("/v1/webhook", {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ url: receiver.url, events }),
  });
const ago = (milliseconds: number, facts = {}, agent = "a") =>
  turn(agent, { output: "Hello.", start: Date.now() - milliseconds - START_MS, ...facts });
const failing = (tool: string) => ({ calls: [[tool, {}, { error: "no account for Ann Smith" }]] });
const add = (threshold: object) => op.call("/v1/webhook/thresholds", threshold);

/** As two replicas would, some minutes later. */
async function check(minutes = 1) {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  await Promise.all([1, 2].map(() => checkAlerts(service.store, { publicUrl: "https://wheel.example" })));
  return receiver.received.splice(0).map(({ body }) => JSON.parse(body));
}

test("a finding is told once, unless it was there before the webhook, is old, or was seen in the last week", async () => {
  await record(service, ago(1000, failing("present")));
  await setWebhook(["new_finding"]);
  const history = [ago(3 * DAY, failing("known")), ago(2 * HOUR, failing("old")), ago(9 * DAY, failing("<back>"))];
  await record(service, ...history, ...["present", "known", "<back>"].map((tool) => ago(0, failing(tool))));
  const [alert, ...others] = await check();
  expect([alert.url, others]).toEqual([`https://wheel.example/findings/${alert.details.finding_id}?agent=a`, []]);
  expect(alert.text).toBe(
    `a has a new finding: A tool fails (&lt;back&gt;), in 1 turn. <${alert.url}|Open in Spanwheel>`,
  );
  expect(JSON.stringify(alert)).not.toMatch(/smith/i);

  await record(service, ago(0, failing("<back>")), ago(0, failing("<back>"), "b"));
  expect(await check()).toMatchObject([{ event: "new_finding", agent: "b" }]);
  expect(await check(9 * 24 * 60)).toEqual([]);
  await record(service, ago(0, failing("<back>")));
  expect(await check()).toMatchObject([{ agent: "a" }]);
});

test("many findings at once make six alerts, and a rebuild makes none until it is over", async () => {
  await setWebhook(["new_finding"]);
  await record(service, ...[..."abcdefghi"].map((letter) => ago(0, failing(`get_${letter}`))));
  await op.call("/v1/rules", { type: "returned", tool: "other" });
  expect(await check()).toEqual([]);
  await service.settled();
  expect((await check()).map(({ details }) => details.finding_id === null).sort()).toEqual([
    ...Array(5).fill(false),
    true,
  ]);
  expect(await check()).toEqual([]);
});

test("a webhook of release 0.1.0 gets thresholds, and no new findings until it asks", async () => {
  await service.store.settings.set("webhook", {
    url: receiver.url,
    events: ["tool_failures"],
    silent_after_minutes: 60,
    secret: "s",
  });
  await add({ measure: "turns", direction: "above", limit: 0 });
  await record(service, ago(0, failing("t")));
  expect(await check()).toMatchObject([{ event: "threshold_crossed" }]);
});

test("a threshold alerts when crossed over enough turns, and again only after it has recovered", async () => {
  await setWebhook([]);
  const filter = { agent: "a", "attr.tenant": "acme" };
  await add({ measure: "failure_rate", direction: "above", limit: 0.5, min_turns: 2, window_minutes: 10, filter });
  const send = (failed: boolean, count: number, tenant = "acme") =>
    record(service, ...Array.from({ length: count }, () => ago(0, { failed, values: { tenant } })));
  await send(true, 1);
  await send(true, 3, "other");
  expect(await check()).toEqual([]);
  await send(true, 1);
  const [alert, ...others] = await check();
  expect([alert.text, others]).toEqual([
    "Threshold crossed: share of failed turns above 50% in 10 min (agent=a, attr.tenant=…). It is 100%, over 2 turns. <https://wheel.example/settings/webhook|Open in Spanwheel>",
    [],
  ]);
  expect(JSON.stringify([alert, await op.get("/v1/audit")])).not.toContain("acme");
  expect(await check(20)).toEqual([]);
  await send(true, 2);
  expect(await check()).toEqual([]);
  await send(false, 2);
  expect(await check()).toEqual([]);
  await send(true, 1);
  expect(await check()).toMatchObject([{ details: { value: 0.6, turns: 5 } }]);
});

test("each measure is taken over all agents, and a cost with unpriced turns is not called low", async () => {
  await setWebhook([]);
  const priced = { values: { ...usage(1e6, 0), "gen_ai.request.model": "gpt-4o" } };
  const [rated] = await record(
    service,
    ago(0, priced),
    ago(0, failing("t"), "b"),
    ago(0, { failed: true }),
    ago(0),
    ago(2 * HOUR),
  );
  await op.call("/v1/feedback", { trajectory_id: rated.id, score: 0.25 });
  const expected = {
    ...{ cost_usd: 2.5, cost_per_turn: 2.5, turns: 4, failure_rate: 0.25, tool_failure_rate: 1, finding_rate: 0.25 },
    ...{ finding_turns: 2, mean_reward: 0.25, p95_ms: 10, tokens: 1e6, unpriced_turns: 3 },
  };
  for (const measure of Object.keys(expected))
    await add({
      measure,
      direction: "above",
      limit: 0,
      filter: measure === "finding_rate" ? { finding: "tool_error" } : {},
    });
  await add({ measure: "cost_usd", direction: "below", limit: 100 });
  await add({ name: "idle", measure: "turns", direction: "below", limit: 1, filter: { agent: "c" } });
  const values = (await check()).map(({ details }) => [details.name ?? details.measure, details.value]);
  expect(values.sort()).toEqual(Object.entries({ ...expected, idle: 0 }).sort());
});

test("a threshold that could never be crossed, or has a wrong filter, is refused", async () => {
  for (const [wrong, message] of [
    [{ limit: 5 }, "from 0 to 1"],
    [{ direction: "below", limit: 0 }, "never below 0"],
    [{ filter: { tenant: "acme" } }, "tenant is no filter"],
    [{ filter: { outcome: "bad" } }, "outcome"],
  ]) {
    const adding = add({ measure: "failure_rate", direction: "above", limit: 0.5, ...wrong });
    await expect(adding).rejects.toThrow(new RegExp(`400.*${message}`));
  }
});
