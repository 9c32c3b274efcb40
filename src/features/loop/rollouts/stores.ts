import type { ClaimedRollout, Report, RolloutOrder } from "../../../api/rollouts.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";

export interface Rollout {
  id: string;
  agent: string;
  order: RolloutOrder;
  state: "queued" | "leased" | "reported" | "excluded";
  attempts: number;
  report: Report | null;
  /** Why it is excluded, or why its last attempt failed. */
  reason: string | null;
}

/** A rollout, and the proof that the caller holds it. */
export interface Lease {
  id: string;
  lease: string;
}

export interface RolloutStore {
  /**
   * Gives the id of the campaign's rollout for this cell, which is queued if it is new or was excluded. A campaign
   * goes by its cycle's id, and queues nothing once that has ended.
   */
  enqueue(cell: { agent: string; campaignId: string; key: string }, order: RolloutOrder): Promise<string | undefined>;
  get(id: string): Promise<Rollout | undefined>;
  /**
   * Leases the agent's oldest queued rollout. Only a claim takes expired leases away, so a result that an outage of
   * the service delayed still counts.
   */
  claim(agent: string, leaseMs: number): Promise<ClaimedRollout | null>;
  /** Each of these three gives false when the lease is lost. */
  heartbeat(lease: Lease): Promise<boolean>;
  /** A repeated report gives true and changes nothing. */
  report(lease: Lease, report: Report): Promise<boolean>;
  abandon(lease: Lease, reason: string, retry: boolean): Promise<boolean>;
  /** Does nothing, and gives false, if the rollout has left the state in which it was seen. */
  exclude(rollout: Pick<Rollout, "id" | "state">, reason: string): Promise<boolean>;
  /** Gives the first value that any run of the campaign had for this aspect. */
  firstSeen(campaignId: string, aspect: string, value: string[]): Promise<string[]>;
  /** For a campaign that is no cycle's, when it is over. */
  removeAll(campaignId: string): Promise<void>;
  noteWorker(agent: string): Promise<void>;
  lastWorkerAt(agent: string): Promise<Date | null>;
}

export interface RolloutStores extends TrajectoryStores {
  rollouts: RolloutStore;
}
