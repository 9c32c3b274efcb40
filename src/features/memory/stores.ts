// What lessons and memories need of a store. test/features/memory/contract.ts holds every engine to it.

import type { TurnSummary } from "../../analysis/summary.ts";
import type { AuditEntry } from "../../model/audit.ts";
import type { LessonKind, Memory } from "../../model/memory.ts";
import type { Outcome } from "../../model/outcome.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { FeedbackStores } from "../feedback/index.ts";
import type { ReleaseStores } from "../releases/index.ts";
import type { AgentCounts, Evidence, EvidenceLink, Lesson, LessonStatus, Origin } from "./lesson.ts";
import type { MemoryScope, MemorySettings } from "./settings.ts";

export interface PageRequest {
  limit: number;
  cursor?: number;
}

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** Scores compare only within one answer. */
export type Match<T> = { item: T; score: number };

export interface MemorySettingsStore {
  scope(agent: string): Promise<MemoryScope>;
  save(agent: string, settings: MemorySettings, actor: string): Promise<void>;
}

export interface LessonFilter {
  agent: string;
  status?: LessonStatus;
  kind?: LessonKind;
  name?: string;
}

export interface LessonReader {
  /** Oldest first. Ids that name none are left out. */
  get(ids: string[]): Promise<Lesson[]>;
  /** Those of the ids whose lessons have been erased. */
  missing(ids: string[]): Promise<string[]>;
  /** Newest first. */
  list(filter: LessonFilter, page: PageRequest): Promise<Page<Lesson>>;
  totals(agent: string): Promise<Record<LessonStatus, number>>;
  /** Lessons with any of the words, best first. */
  search(query: {
    agents: string[];
    among: "served" | "all";
    words: string[];
    limit: number;
  }): Promise<Match<Lesson>[]>;
  /** The agents' served skills, by name. */
  skillNames(agents: string[], limit: number): Promise<string[]>;
  /** Oldest first, by lesson. */
  evidence(ids: string[]): Promise<Map<string, EvidenceLink[]>>;
  /** The lessons that have this evidence, oldest first. */
  citing(evidenceId: string): Promise<Lesson[]>;
  evidenceCounts(ids: string[]): Promise<Map<string, number>>;
  counts(ids: string[]): Promise<AgentCounts[]>;
  /** Of the agent's served lessons, those with at least this many harmful turns. */
  harmfulIds(agent: string, least: number): Promise<string[]>;
  /** The ids in a set that a release names. */
  set(digest: string | null): Promise<string[]>;
}

export interface LessonWriter extends LessonReader {
  add(lessons: Lesson[]): Promise<void>;
  /** Evidence that a lesson already has is not added again. */
  link(id: string, evidence: EvidenceLink[]): Promise<void>;
  /** For a lesson that is not served. */
  setStatus(id: string, status: "proposed" | "dismissed"): Promise<void>;
  /** Points a lesson, and those that it replaced, at its successor. One that is served stays so. */
  replace(id: string, successorId: string): Promise<void>;
  remove(ids: string[]): Promise<void>;
  addSet(digest: string, ids: string[]): Promise<void>;
  audit(entry: AuditEntry): Promise<void>;
}

export interface LessonStore extends LessonReader {
  /** Fills in what links to this evidence did not yet know of its turn. */
  locate(evidence: Evidence): Promise<void>;
  /** Runs `change` atomically, while nobody else changes this agent's lessons or releases. */
  change<T>(agent: string, change: (lessons: LessonWriter) => Promise<T>): Promise<T>;
}

/** One user's memories, as stored by any of these agents. */
export interface Owner {
  agents: string[];
  user_id: string;
}

export interface MemoryStore {
  /** Newest first. */
  list(filter: Partial<Owner> & { kind?: Memory["kind"] }, page: PageRequest): Promise<Page<Memory>>;
  search(owner: Owner, words: string[], limit: number): Promise<Match<Memory>[]>;
  /** Those with the most memories first. */
  users(agent: string, limit: number): Promise<{ user_id: string; memories: number; last_at: string }[]>;
  /** Gives the owner's memory with the same content instead, if there is one, and undefined at the cap. */
  add(memory: Memory & Origin, limits: { agents: string[]; cap: number }): Promise<Memory | undefined>;
  /** Says how many went. The audit entry is written if any did. */
  remove(filter: Partial<Owner> & { id?: string }, audit?: AuditEntry): Promise<number>;
}

/** What was handed to a turn. The query is not kept. */
export interface Recall extends Origin {
  id: string;
  agent: string;
  type: "recall" | "skill_view";
  at: string;
  holdout: boolean;
  /** When the conversation was drawn for the holdout or against it. Null when it took no part. */
  drawn_at: string | null;
  /** In the holdout, the lessons that it would have been given. */
  lesson_ids: string[];
  memory_ids: string[];
}

export interface TurnResult {
  trajectory_id: string;
  outcome: Outcome;
  failed_calls: number;
  reward: number | null;
}

export interface TiedRecall extends Recall {
  /** Null until the turn is recorded. */
  turn: TurnResult | null;
}

export interface Settlement {
  id: string;
  turn: TurnResult | null;
  /** When to look again; null for never. */
  dueAt: number | null;
}

/** A conversation between two draws, with the mean of each measure over its turns that have one. */
export interface Draw {
  holdout: boolean;
  reward: number | null;
  answered: number | null;
  no_failed_call: number | null;
}

export interface RecallStore {
  add(recall: Recall): Promise<void>;
  /** Newest first. */
  list(
    filter: { id?: string; agent?: string; conversation_id?: string; trajectory_id?: string },
    page: PageRequest,
  ): Promise<Page<TiedRecall>>;
  /** Those whose turn should be looked at by now, each with the turn that it was made in, if that is recorded. */
  due(now: number, limit: number): Promise<{ recall: TiedRecall; turn: TurnSummary | undefined }[]>;
  /** Those of the turns that recalled, outside the holdout. */
  madeIn(trajectoryIds: string[]): Promise<Set<string>>;
  /** Makes the recalls of these turns due. */
  touch(trajectoryIds: string[]): Promise<void>;
  /** Stores each result and moves the lessons' counts by the difference, so that repeating it changes nothing. */
  settle(settlements: Settlement[]): Promise<void>;
  /** Only turns that were given a lesson count, or in the holdout would have been. */
  draws(agent: string, from: Date): Promise<Draw[]>;
}

/** Feedback or a failed turn that may hold a lesson. */
export interface Occasion {
  /** Of the feedback or the turn. */
  id: string;
  attempts: number;
}

export interface ReflectionStore {
  /** The ids of feedback that has not been noted, oldest first. */
  unseenFeedback(limit: number): Promise<string[]>;
  /** Notes each id once. With a time it is due then; with null there is nothing to do for it. */
  note(entries: { id: string; dueAt: number | null }[]): Promise<void>;
  /** Takes one that is due, which comes due again at `until` unless it is put off or finished. */
  claim(now: number, until: number): Promise<Occasion | undefined>;
  /** Null finishes it. */
  putOff(id: string, dueAt: number | null): Promise<void>;
  /** Counts a model call against the agent's allowance, unless that has been used up since `since`. */
  spend(agent: string, allowance: { calls: number; since: number }): Promise<boolean>;
  /** Forgets what is finished and can no longer be found again. */
  prune(before: number): Promise<void>;
}

export interface OwnMemoryStores {
  memorySettings: MemorySettingsStore;
  lessons: LessonStore;
  memories: MemoryStore;
  recalls: RecallStore;
  reflections: ReflectionStore;
}

export interface MemoryStores extends OwnMemoryStores, ReleaseStores, FeedbackStores {
  settings: SettingsStore;
}
