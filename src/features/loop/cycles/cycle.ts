import type { AlertStores } from "../../alerts/index.ts";
import type { FeedbackStores } from "../../feedback/index.ts";
import type { MemoryStores } from "../../memory/stores.ts";
import type { TaskStores } from "../../tasks/index.ts";
import type { LoopStorage } from "../campaigns/storage.ts";
import type { RolloutStores } from "../rollouts/stores.ts";
import type { Arm, Splits } from "../types.ts";
import type { CycleProgress, CycleResult } from "./improve.ts";
import type { LoopSettings } from "./settings.ts";

/** All that a cycle depends on, frozen when it starts, so that a resumed cycle is the same cycle. */
export interface CyclePlan {
  baseline: Arm;
  /** Of the release that was active; null for none. */
  baseline_digest: string | null;
  /** Set when the cycle measures an existing release instead of searching. */
  candidate: (Arm & { release_id: string }) | null;
  splits: Splits;
  settings: LoopSettings;
}

export interface CycleEnding {
  status: CycleResult["status"] | "failed" | "cancelled";
  note: string;
  /** The release that carries the verdict, if there is one. */
  release_id: string | null;
  result: Omit<CycleResult, "status" | "note" | "arms"> | null;
}

export interface Cycle {
  id: string;
  agent: string;
  started_by: string;
  started_at: string;
  /** A hash of the plan. While it stays the same, there is nothing new to learn from. */
  evidence: string;
  progress: CycleProgress | null;
  ended_at: string | null;
  ending: CycleEnding | null;
}

/** Whoever holds a cycle's lock runs it. A lock that is not renewed expires, and anyone may then resume the cycle. */
export interface Lock {
  holder: string;
  until: number;
}

export interface HeldCycle extends Cycle {
  holder: string;
}

export interface Opening {
  lock?: Lock;
  /** The agent's newest cycle when this one was found to be due; null for none. */
  after?: string | null;
}

export interface CycleStore {
  /** Adds nothing, and returns the agent's newest cycle instead, if that is open or is not the one in `after`. */
  open(cycle: Cycle, plan: CyclePlan, opening?: Opening): Promise<Cycle>;
  get(id: string): Promise<Cycle | undefined>;
  plan(id: string): Promise<CyclePlan>;
  /** Both arms' runs on the holdout, once it has ended. */
  arms(id: string): Promise<CycleResult["arms"]>;
  /** Newest first. */
  list(agent: string, limit: number): Promise<Cycle[]>;
  /** Open cycles that nobody holds. */
  unlocked(): Promise<Cycle[]>;
  /** Takes or renews the lock. False if another holds it or the cycle has ended. */
  lock(id: string, lock: Lock, progress?: CycleProgress): Promise<boolean>;
  /** Also drops its rollouts and what was kept for resuming. False if it had ended, or `holder` has lost its lock. */
  end(id: string, ending: CycleEnding, by?: { holder?: string; arms?: CycleResult["arms"] }): Promise<boolean>;
  /**
   * `cycle` is for resuming one cycle, `agent` lasts between an agent's cycles, and `client` is for library users.
   * With `held`, a write is refused once that cycle has ended or has another holder.
   */
  storage(kind: "cycle" | "agent" | "client", owner: string, held?: Pick<HeldCycle, "id" | "holder">): LoopStorage;
  addRolloutScores(agent: string, scores: Map<string, number>): Promise<void>;
  /** By trajectory id, for runs on training and validation tasks only. */
  rolloutScores(agent: string): Promise<Map<string, number>>;
}

export interface CycleStores extends AlertStores, FeedbackStores, TaskStores, RolloutStores, MemoryStores {
  cycles: CycleStore;
}
