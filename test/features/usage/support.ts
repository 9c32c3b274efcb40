import { onTestFinished, vi } from "vitest";
import { Quota } from "../../../src/api/usage.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { decoded, trace } from "../../support/spans.ts";

export async function start(options = {}) {
  const service = await startTestService({ background: false, ...options });
  onTestFinished(() => service.close());
  return service;
}

export const limit = (service: TestService, quota: object) => service.store.usage.setQuota(Quota.parse(quota), "test");

export const put = (client, path: string, body: object) =>
  client.request(path, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** A turn of `count` spans. */
export function turnOf(count: number, values = {}) {
  const { agent, tool } = trace();
  return [agent(1, null, values), ...Array.from({ length: count - 1 }, (_, at) => tool(2 + at, 1, "list"))];
}

export const amountsOf = (spans: object[]) => ({
  spans: spans.length,
  bytes: decoded(spans).reduce((sum, { bytes }) => sum + bytes.length, 0),
});

/** The date stands still there until the test ends. */
export function moveTo(time: string) {
  vi.setSystemTime(time);
  onTestFinished(() => void vi.useRealTimers());
}
