import type { AuditEntry } from "../../model/audit.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { LessonReader, LessonWriter, RecallStore } from "../memory/stores.ts";
import type { Decision, Pointer, ReleaseVerdict, StoredRelease } from "./release.ts";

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
  addVerdict(verdict: ReleaseVerdict): Promise<void>;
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
  releases: ReleaseStore;
  recalls: RecallStore;
}
