import type { ClaimedRollout } from "../../../model/rollout.ts";
import { isLeaseLost, post } from "./service.ts";
import type { Settings } from "./settings.ts";

const BEATS_PER_LEASE = 12;

/**
 * Renews a lease until the returned function is called. One that could not be renewed in time counts as lost,
 * since another worker may have the rollout by then.
 */
export function keepLease(settings: Settings, { id, lease, lease_ms }: ClaimedRollout, onLost: () => void): () => void {
  let expiry = setTimeout(onLost, lease_ms);
  const ended = new AbortController();
  const beats = setInterval(async () => {
    const sentAt = Date.now();
    const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(lease_ms)]);
    const answer = await post(settings, `/v1/rollouts/${id}/heartbeat`, { lease }, signal).catch(() => undefined);
    if (!answer || ended.signal.aborted) return;
    if (isLeaseLost(answer)) onLost();
    if (answer.status !== 200) return;
    clearTimeout(expiry);
    expiry = setTimeout(onLost, sentAt + lease_ms - Date.now());
  }, lease_ms / BEATS_PER_LEASE);
  return () => {
    ended.abort();
    clearInterval(beats);
    clearTimeout(expiry);
  };
}
