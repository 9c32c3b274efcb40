import type { Client } from "../../api/client.ts";
import type { ClaimedRollout } from "../../api/rollouts.ts";
import { isLeaseLost } from "./service.ts";

const BEATS_PER_LEASE = 12;

/**
 * Renews a lease until the returned function is called. One that could not be renewed in time counts as lost,
 * since another worker may have the rollout by then.
 */
export function keepLease(service: Client, { id, lease, lease_ms }: ClaimedRollout, onLost: () => void): () => void {
  let expiry = setTimeout(onLost, lease_ms);
  const ended = new AbortController();
  const beats = setInterval(async () => {
    const sentAt = Date.now();
    const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(lease_ms)]);
    try {
      await service.call("POST /v1/rollouts/:id/heartbeat", { params: { id }, body: { lease }, signal });
      clearTimeout(expiry);
      if (!ended.signal.aborted) expiry = setTimeout(onLost, sentAt + lease_ms - Date.now());
    } catch (error) {
      if (isLeaseLost(error) && !ended.signal.aborted) onLost();
    }
  }, lease_ms / BEATS_PER_LEASE);
  return () => {
    ended.abort();
    clearInterval(beats);
    clearTimeout(expiry);
  };
}
