import { Refusal } from "../../../lib/errors.ts";
import { newId } from "../../../lib/ids.ts";
import { repeat } from "../../../lib/repeat.ts";
import { messageOf, storable } from "../../../lib/text.ts";
import { conclude, endCycle } from "./conclude.ts";
import type { Cycle, CycleStores, Lock } from "./cycle.ts";
import type { CycleProgress } from "./improve.ts";
import { measure } from "./measure.ts";
import { requireCycle } from "./start.ts";

export const LOCK_MS = 15_000;
const RENEW_MS = 1000;

export const newLock = (holder: string = newId("run")): Lock => ({ holder, until: Date.now() + LOCK_MS });

export interface RunOptions {
  signal: AbortSignal;
  /** The holder of a lock that was taken when the cycle was opened. */
  holder?: string;
}

/**
 * Runs an open cycle to its end, unless another process holds it. Aborted, or without its store, it leaves the cycle
 * open for whoever comes next.
 */
export async function runCycle(
  stores: CycleStores,
  { id }: Pick<Cycle, "id">,
  { signal, holder = newLock().holder }: RunOptions,
): Promise<void> {
  const { cycles } = stores;
  if (!(await cycles.lock(id, newLock(holder)))) return;
  // Read under the lock, for what the last holder spent.
  const cycle = { ...(await requireCycle(stores, id)), holder };
  const over = new AbortController();
  const running = AbortSignal.any([signal, over.signal]);
  let progress: CycleProgress | undefined;
  const renew = async (): Promise<number> => {
    if (!(await cycles.lock(id, newLock(holder), progress))) over.abort();
    return RENEW_MS;
  };
  // If renewing keeps failing, so will the cycle's own next write.
  const renewing = repeat(renew, { signal: running, retryMs: RENEW_MS, onFailure: () => {} });
  try {
    const plan = await cycles.plan(id);
    const result = await measure(stores, cycle, plan, running, (latest) => {
      progress = latest;
    });
    await renew();
    if (!running.aborted) await conclude(stores, cycle, plan, result);
  } catch (error) {
    if (running.aborted) return;
    if (error instanceof Refusal && error.kind === "unavailable") throw error;
    // A lost lock shows first as a refused write, which is no failure of the cycle.
    await renew();
    if (running.aborted) return;
    await endCycle(stores, cycle, {
      status: "failed",
      note: storable(`The cycle failed: ${messageOf(error)}`),
      release_id: null,
      result: null,
    });
  } finally {
    over.abort();
    await renewing;
    await cycles.lock(id, { holder, until: 0 }, progress);
  }
}
