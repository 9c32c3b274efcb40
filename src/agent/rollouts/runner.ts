import type { ClaimedRollout } from "../../api/rollouts.ts";
import type { Declined, Logger } from "../../model/declined.ts";
import type { Result } from "./results.ts";

/** One attempt at a rollout, on any host. */
export interface Attempt {
  rollout: ClaimedRollout;
  runId: string;
  /** Aborted, with the reason, once nothing more may happen in its sessions. */
  stop: AbortController;
  /** Since when it has been waiting for a model, if it is. */
  waitingSince?: number;
}

export interface Run {
  /** A rejection is not held against the agent. */
  result: Promise<Result>;
  /** Ends what still runs in the attempt's sessions and deletes them, so that later tasks cannot read them. */
  cleanUp(): Promise<unknown>;
}

/** What the worker needs of a host. */
export interface Runner {
  logger: Logger;
  fetch?: typeof globalThis.fetch;
  /** Says why no task may run now. The host's config can change while it runs. */
  unfit(): Declined | undefined;
  /** Says why the host cannot give a turn this rollout's prompt or model. */
  obstacleTo(rollout: ClaimedRollout): Promise<Declined | undefined>;
  start(attempt: Attempt): Run;
}
