import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { releaseBlock } from "../../../model/release.ts";
import type { ClaimedRollout } from "../../../model/rollout.ts";
import type { RolloutStore } from "./stores.ts";

/** The campaign may run in another process, so only the database can tell that there is work. */
const POLL_MS = 200;

export const Claim = z.strictObject({
  wait_ms: z.int().min(0).max(30_000).default(0).describe("How long to wait when nothing is queued"),
  lease_ms: z.int().min(100).max(90_000).default(60_000).describe("How long the lease lasts without a heartbeat"),
});

export async function claimRollout(
  rollouts: RolloutStore,
  agent: string,
  { wait_ms, lease_ms }: z.infer<typeof Claim>,
  signal: AbortSignal,
): Promise<ClaimedRollout | null> {
  const deadline = Date.now() + wait_ms;
  await rollouts.noteWorker(agent);
  while (!signal.aborted) {
    const claimed = await rollouts.claim(agent, lease_ms);
    if (claimed) {
      const { id, order, attempts, lease } = claimed;
      const prompt_block = order.prompt && releaseBlock(order.digest, order.prompt.text);
      return { id, ...order, prompt_block, attempt: attempts, lease, lease_ms };
    }
    if (Date.now() >= deadline) break;
    await sleep(Math.min(POLL_MS, deadline - Date.now()), undefined, { signal }).catch(() => {});
  }
  return null;
}
