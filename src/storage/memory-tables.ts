import type { Generated } from "kysely";
import type { EvidenceLink, Lesson, LessonCounts, Origin } from "../api/lessons.ts";
import type { Memory, Recall } from "../api/memory.ts";
import type { Outcome } from "../model/outcome.ts";

export const [LESSON_SEARCH, MEMORY_SEARCH] = ["lesson_search", "memory_search"];
/** A kind of job. */
export const REFLECTION = "reflection";

/** `agent` is the one whose turns these are. */
export type AgentCounts = LessonCounts & { lesson_id: string; agent: string };

export interface MemoryTables {
  memory_settings: { agent: string; namespace: string | null; settings: string };
  lessons: Omit<Lesson, "created_at"> & { key: Generated<number>; created_at: number };
  lesson_evidence: Omit<EvidenceLink, "is_source" | "at"> & { lesson_id: string; is_source: number; at: number };
  lesson_counts: AgentCounts;
  lesson_stems: { agent: string; stem: string; lessons: number };
  /** The ids are a JSON list. */
  lesson_sets: { digest: string; lesson_ids: string; ranker_id: string | null };
  /** `ranker` is all of it, as JSON. */
  rankers: { key: Generated<number>; id: string; agent: string; served: number; ranker: string };
  /** The fingerprint is equal for contents that differ only in case, spacing and a final stop. */
  memories: Origin & Omit<Memory, "created_at"> & { key: Generated<number>; fingerprint: string; created_at: number };
  recalls: Origin & {
    key: Generated<number>;
    id: string;
    agent: string;
    type: Recall["type"];
    at: number;
    holdout: number;
    /** 0 where the holdout withheld memories too, which spoils the comparison. */
    in_lift: Generated<number>;
    drawn_at: number | null;
    /** JSON lists. */
    lesson_ids: string;
    memory_ids: string;
    /** A JSON list, or null for none. */
    choices: string | null;
    /** The recorded turn, as it was when last looked at. */
    trajectory_id: string | null;
    outcome: Outcome | null;
    failed_calls: number | null;
    reward: number | null;
    due_at: number | null;
  };
  reflection_calls: { agent: string; at: number };
}
