import type { Log } from "../../lib/log.ts";
import { repeat } from "../../lib/repeat.ts";
import { type RetentionStores, sweep } from "./retention.ts";

const POLL_MS = 60_000;

export function runRetention(stores: RetentionStores, log: Log, signal: AbortSignal): Promise<void> {
  async function work(): Promise<number> {
    const traces = await sweep(stores, signal);
    if (traces > 0) log.info({ traces }, "removed traces past their retention");
    return POLL_MS;
  }
  return repeat(work, {
    signal,
    retryMs: POLL_MS,
    onFailure: (error) => log.error({ err: error }, "could not apply retention; retrying"),
  });
}
