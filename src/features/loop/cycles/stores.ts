import type { Arm } from "../../../api/campaigns.ts";
import type { Arms, Cycle, CycleEnding, CycleProgress } from "../../../api/cycles.ts";
import type { LoopSettings } from "../../../api/loop-settings.ts";
import type { Splits, StoredTask } from "../../../api/tasks.ts";
import type { Lease } from "../../../storage/jobs.ts";
import type { AlertStores } from "../../alerts/index.ts";
import type { FindingStores } from "../../findings/index.ts";
import type { LedgerStores } from "../../ledger/index.ts";
import type { ReleaseStores } from "../../releases/index.ts";
import type { TaskStores } from "../../tasks/index.ts";
import type { Dispatch } from "../campaigns/bench.ts";
import type { LoopStorage } from "../campaigns/storage.ts";
import type { JudgeStores } from "../production-judge.ts";
import type { RolloutStores } from "../rollouts/stores.ts";

/** All that a cycle depends on, frozen when it starts, so that a resumed cycle is the same cycle. */
export interface CyclePlan {
  baseline: Arm;
  /** Of the release that was active; null for none. */
  baseline_digest: string | null;
  /** Set when the cycle measures an existing release instead of searching. */
  candidate: (Arm & { release_id: string }) | null;
  /** Set, in place of `candidate`, for a tournament. Each id is a release's. */
  candidates?: (Arm & { id: string })[];
  /** Left out for `better`. */
  goal?: "cheaper";
  splits: Splits;
  settings: LoopSettings;
  /** Set when the candidate is served by the trainer of this training. */
  training_id?: string;
  /** Set when the tasks were chosen for one finding. */
  finding?: string;
}

export type HeldCycle = Cycle & Lease;

export interface Opening {
  /** Who is to have its lease from the start. */
  holder?: string;
  /** The agent's newest cycle when this one was found to be due; null for none. */
  after?: string | null;
}

/** Whoever holds a cycle's lease runs it. One that is not renewed runs out, and anyone may then resume the cycle. */
export interface CycleStore {
  /** Adds nothing, and returns the agent's newest cycle instead, if that is open or is not the one in `after`. */
  open(agent: string, plan: CyclePlan, actor: string, opening?: Opening): Promise<Cycle>;
  get(id: string): Promise<Cycle | undefined>;
  plan(id: string): Promise<CyclePlan>;
  /** Both arms' runs on the holdout, once it has ended. */
  arms(id: string): Promise<Arms | null>;
  /** Newest first. */
  list(agent: string, limit: number): Promise<Cycle[]>;
  /** The ids of open cycles that nobody holds. */
  unheld(): Promise<string[]>;
  /** Takes or renews the lease. False if another holds it or the cycle has ended. */
  hold(lease: Lease, progress?: CycleProgress): Promise<boolean>;
  letGo(lease: Lease, progress?: CycleProgress): Promise<void>;
  /** Also drops its rollouts and what was kept for resuming. False if it had ended, or `holder` has lost its lease. */
  end(id: string, ending: CycleEnding, by?: { holder?: string; arms?: Arms | null }): Promise<boolean>;
  /**
   * `cycle` is for resuming one cycle, `agent` lasts between an agent's cycles, and `client` is for library users.
   * With `held`, a write is refused once that cycle has ended or has another holder.
   */
  storage(kind: "cycle" | "agent" | "client", owner: string, held?: Lease): LoopStorage;
  addRolloutScores(agent: string, scores: Map<string, number>): Promise<void>;
  /** By trajectory id, for runs on training and validation tasks only. */
  rolloutScores(agent: string): Promise<Map<string, number>>;
}

/** What a release's lessons mean for an arm. The memory feature offers this. */
export interface ArmLessons {
  /** Adds to each cell's prompt the lessons that its arm would recall for its task. */
  withLessons(agent: string, dispatch: Dispatch): Dispatch;
  /** Leaves out the tasks that were mined from where these lessons were learned. */
  withoutSourcesOf(digest: string, tasks: StoredTask[]): Promise<StoredTask[]>;
}

export interface CycleStores
  extends AlertStores,
    FindingStores,
    JudgeStores,
    LedgerStores,
    TaskStores,
    ReleaseStores,
    RolloutStores {
  cycles: CycleStore;
  armLessons: ArmLessons;
  /** Carries model calls to a trainer. The training feature offers this. */
  relay: {
    fetchFor(trainingId: string): typeof fetch;
    untilServed(trainingId: string, signal?: AbortSignal): Promise<void>;
  };
}
