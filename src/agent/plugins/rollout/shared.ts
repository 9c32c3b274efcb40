import { acrossCopies } from "../../../model/openclaw/host.ts";
import type { EndpointModel } from "../../../model/release.ts";
import type { Attempt as HostNeutralAttempt } from "../../rollouts/runner.ts";

export interface Attempt extends HostNeutralAttempt {
  /** Its own session, then those of the sub-agents that it started. */
  sessionKeys: [string, ...string[]];
  /** What the model's provider said of its latest call, if that failed. */
  modelError?: string;
}

interface Shared {
  /** By session key. Finished ones stay, so that a sub-agent which outlives its rollout is still known. */
  attempts: Map<string, Attempt>;
  /** The endpoints in use, by model name. */
  endpoints: Map<string, EndpointModel>;
  lastRefusal?: string;
}

export const shared: Shared = acrossCopies<Shared>("rollout", { attempts: new Map(), endpoints: new Map() });

const REMEMBERED_SESSIONS = 1000;

export function remember(sessionKey: string, attempt: Attempt): void {
  const { attempts } = shared;
  attempts.set(sessionKey, attempt);
  for (const [key, { stop }] of attempts) {
    if (attempts.size <= REMEMBERED_SESSIONS) break;
    if (stop.signal.aborted) attempts.delete(key);
  }
}
