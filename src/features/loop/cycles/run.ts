import type { CycleEnding, CycleProgress } from "../../../api/cycles.ts";
import { Refusal } from "../../../lib/errors.ts";
import { newId } from "../../../lib/ids.ts";
import type { Job } from "../../../lib/jobs.ts";
import type { Log } from "../../../lib/log.ts";
import { repeat } from "../../../lib/repeat.ts";
import { messageOf, storable } from "../../../lib/text.ts";
import { OverQuota } from "../../../model/usage.ts";
import type { Lease } from "../../../storage/jobs.ts";
import { conclude, endCycle } from "./conclude.ts";
import { measure } from "./measure.ts";
import { requireCycle } from "./start.ts";
import type { CycleStores } from "./stores.ts";

const POLL_MS = 1000;

export const newHolder = (): string => newId("run");

const endingAfter = (error: unknown): Pick<CycleEnding, "status" | "note"> =>
  error instanceof OverQuota
    ? { status: "not_scored", note: `The cycle stopped, and spent none of the holdout: ${error.message}.` }
    : { status: "failed", note: storable(`The cycle failed: ${messageOf(error)}`) };

/**
 * Runs an open cycle to its end, unless another process holds it. Aborted, or without its store, it leaves the cycle
 * open for whoever comes next.
 */
export async function runCycle(stores: CycleStores, lease: Lease, signal: AbortSignal): Promise<void> {
  const { cycles } = stores;
  if (!(await cycles.hold(lease))) return;
  // Read under the lease, for what the last holder spent.
  const cycle = { ...(await requireCycle(stores, lease.id)), ...lease };
  const over = new AbortController();
  const running = AbortSignal.any([signal, over.signal]);
  let progress: CycleProgress | undefined;
  const renew = async (): Promise<number> => {
    if (!(await cycles.hold(lease, progress))) over.abort();
    return POLL_MS;
  };
  // If renewing keeps failing, so will the cycle's own next write.
  const renewing = repeat(renew, { signal: running, retryMs: POLL_MS, onFailure: () => {} });
  try {
    const plan = await cycles.plan(lease.id);
    const result = await measure(stores, cycle, plan, running, (latest) => {
      progress = latest;
    });
    await renew();
    if (!running.aborted) await conclude(stores, cycle, plan, result);
  } catch (error) {
    if (running.aborted) return;
    if (error instanceof Refusal && error.kind === "unavailable") throw error;
    // A lost lease shows first as a refused write, which is no failure of the cycle.
    await renew();
    if (running.aborted) return;
    await endCycle(stores, cycle, { ...endingAfter(error), release_id: null, result: null });
  } finally {
    over.abort();
    await renewing;
    await cycles.letGo(lease, progress);
  }
}

/** Runs every open cycle that nobody holds: new ones, and those whose process died. */
export function cycleRunner(stores: CycleStores, log: Log): Job {
  const running = new Map<string, Promise<unknown>>();
  async function step(signal: AbortSignal): Promise<number> {
    for (const id of await stores.cycles.unheld()) {
      if (running.has(id)) continue;
      const run = runCycle(stores, { id, holder: newHolder() }, signal)
        .catch((error) => log.error({ err: error, cycle: id }, "could not run a cycle; retrying"))
        .finally(() => running.delete(id));
      running.set(id, run);
    }
    return POLL_MS;
  }
  return {
    task: "run cycles",
    step,
    retryMs: POLL_MS,
    finish: () => Promise.all(running.values()),
    dueAt: async () => ((await stores.cycles.unheld()).length > 0 ? Date.now() : undefined),
    mustStayOpen: () => running.size > 0,
  };
}
