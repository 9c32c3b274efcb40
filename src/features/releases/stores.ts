import type { LessonDifference } from "../../api/lessons.ts";
import type { LessonChange } from "../../api/proposal.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { ReleaseVerdict } from "../../api/verdicts.ts";
import type { AuditEntry, AuditStore } from "../../model/audit.ts";
import type { Db } from "../../storage/engine.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { LessonReader, LessonWriter, RecallStore } from "../memory/stores.ts";

export type Decision = NonNullable<ReleaseView["decision"]>;

/** Only `state`, `decision` and `replaced_id` ever change, and only once. */
export interface StoredRelease
  extends Omit<ReleaseView, "status" | "verdict" | "baseline" | "concerns" | "generation"> {
  state: "candidate" | "approved" | "rejected";
}

export interface Pointer {
  agent: string;
  release_id: string | null;
  /** Grows by one each time `release_id` changes. */
  generation: number;
  moved_at: string | null;
  last_fetch_at: string | null;
}

/** What releases need of the feature that keeps lessons. A set is named by its digest, and null is the empty one. */
export interface LessonSets {
  difference(from: string | null, to: string | null, tx?: Db): Promise<LessonDifference>;
  /** Stores the set that `change` makes of `base`. */
  change(tx: Db, agent: string, base: string | null, change: LessonChange): Promise<string | null>;
  serve(tx: Db, agent: string, digest: string | null): Promise<void>;
  /** Those of the turns in which lessons were recalled. */
  recalledIn(turnIds: string[]): Promise<Set<string>>;
}

export interface ReleaseReader {
  lessons: LessonReader;
  get(id: string): Promise<StoredRelease | undefined>;
  /** Newest first. */
  list(agent: string): Promise<StoredRelease[]>;
  /** An agent that never had a release is at generation 0. */
  pointer(agent: string): Promise<Pointer>;
  /** Oldest first. */
  verdicts(digest: string): Promise<ReleaseVerdict[]>;
}

export interface ReleaseWriter extends ReleaseReader {
  lessons: LessonWriter;
  add(release: StoredRelease): Promise<void>;
  decide(id: string, state: "approved" | "rejected", decision: Decision, replacedId: string | null): Promise<void>;
  /** Makes a release, or none, the active one, serves its lessons and starts a new generation. */
  activate(release: StoredRelease | null): Promise<void>;
  /** For the service's own campaigns; no route leads here. */
  addVerdict(verdict: Omit<ReleaseVerdict, "evidence"> & { evidence: unknown }): Promise<void>; // TEMP
  audit(entry: AuditEntry): Promise<void>;
}

export interface ReleaseStore extends ReleaseReader {
  /** Runs `change` atomically, while nobody else changes this agent's releases. */
  change<T>(agent: string, change: (releases: ReleaseWriter) => Promise<T>): Promise<T>;
  noteFetch(agent: string): Promise<void>;
  /** Agents that have a release or have asked for one. */
  agents(): Promise<string[]>;
}

export interface ReleaseStores extends TrajectoryStores {
  audit: AuditStore;
  releases: ReleaseStore;
  recalls: RecallStore;
}
