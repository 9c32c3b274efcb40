import { setTimeout as sleep } from "node:timers/promises";
import type { Delivery } from "./delivery.ts";
import type { LiveSpool } from "./live-spool.ts";
import type { SendFailure } from "./sender.ts";

const LOOK_MS = 250;
const LOCK_PAUSE_MS = 50;
const RETRY_MS = 500;
/** Enough to get past a batch that is always refused. */
const TRIES_AFTER_500 = 3;

/** How long a flush waits: while no span is taken, and in all. */
export interface FlushLimits {
  idleMs: number;
  totalMs: number;
}

/** Its timer is what keeps the process alive for a flush. */
async function endsSoon(round: Promise<void>): Promise<boolean> {
  const look = new AbortController();
  const ended = await Promise.race([round.then(() => true), sleep(LOOK_MS, false, { signal: look.signal })]);
  look.abort();
  return ended;
}

/** How soon another round is worth waiting for, if at all. */
function pauseAfter(refusal: SendFailure | undefined, rounds: number, spool: LiveSpool): number | undefined {
  // Another process is delivering.
  if (!refusal) return LOCK_PAUSE_MS;
  if (refusal.retryAfterMs) return refusal.retryAfterMs;
  if (refusal.status) return refusal.status === 500 && rounds < TRIES_AFTER_500 ? 0 : undefined;
  return spool.usesMemory ? RETRY_MS : undefined;
}

/** Waits until what the spool holds now has left it, by whichever process. */
export async function drain(
  spool: LiveSpool,
  delivery: Delivery,
  { idleMs, totalMs }: FlushLimits,
): Promise<"delivered" | "refused" | "too_slow"> {
  const awaited = new Set(spool.segments().map(({ name }) => name));
  const started = Date.now();
  let [left, progressAt, rounds] = [awaited.size, started, 0];
  while (left > 0) {
    const ended = await endsSoon(delivery.hurry());
    const before = left;
    left = spool.segments().filter(({ name }) => awaited.has(name)).length;
    if (left === 0) break;
    if (left < before) progressAt = Date.now();
    const pause = ended ? pauseAfter(delivery.refusal, ++rounds, spool) : 0;
    if (pause === undefined) return "refused";
    if (Date.now() + pause >= Math.min(progressAt + idleMs, started + totalMs)) return "too_slow";
    await sleep(pause);
  }
  return "delivered";
}
