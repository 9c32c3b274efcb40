import type { ServedRelease } from "../../model/release.ts";

/** The hashes of the host's own prompt that a release was made against, by entry path. */
export type Baselines = Record<string, string[]>;

export const CONCERNS = {
  unevaluated: "no campaign has measured it",
  inconclusive: "its campaign could not show that it is better",
  outdated_verdict: "it was measured against another release than the one now active",
  stale_baseline: "the agent's own prompt has changed since it was proposed",
} as const;
export type Concern = keyof typeof CONCERNS;

export interface Decision {
  by: string;
  at: string;
  reason: string | null;
  /** What the operator approved it in spite of. */
  acknowledged: Concern[];
}

/** Only `state`, `decision` and `replaced_id` ever change, and only once. */
export interface StoredRelease extends ServedRelease {
  baselines: Baselines;
  note: string | null;
  created_at: string;
  created_by: string;
  /** The agent's generation when this was proposed. */
  base_generation: number;
  state: "candidate" | "approved" | "rejected";
  decision: Decision | null;
  /** The release that was active when this was approved, which a plain rollback returns to. */
  replaced_id: string | null;
}

/** A campaign's finding about some content, whichever release carries it. */
export interface ReleaseVerdict {
  digest: string;
  verdict: "pass" | "regressed" | "inconclusive";
  /** The digest of the release that it was compared with; null for the agent without one. */
  against: string | null;
  evidence: unknown;
  created_at: string;
}

export interface Pointer {
  agent: string;
  release_id: string | null;
  /** Grows by one each time `release_id` changes. */
  generation: number;
  moved_at: string | null;
  last_fetch_at: string | null;
}
