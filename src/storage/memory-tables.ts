import type { Generated } from "kysely";
import type { AgentCounts, Evidence, Lesson, LessonStatus, Origin } from "../features/memory/lesson.ts";
import type { Recall } from "../features/memory/stores.ts";
import type { LessonKind, MemoryKind } from "../model/memory.ts";
import type { Outcome } from "../model/outcome.ts";

export const [LESSON_SEARCH, MEMORY_SEARCH] = ["lesson_search", "memory_search"];

export interface MemoryTables {
  memory_settings: { agent: string; namespace: string | null; settings: string };
  lessons: {
    key: Generated<number>;
    id: string;
    agent: string;
    kind: LessonKind;
    name: string | null;
    situation: string | null;
    content: string;
    status: LessonStatus;
    source: Lesson["source"];
    replaced_by: string | null;
    created_at: number;
    created_by: string;
  };
  lesson_evidence: Origin & {
    lesson_id: string;
    id: string;
    type: Evidence["type"];
    trajectory_id: string | null;
    is_source: number;
    at: number;
  };
  lesson_counts: AgentCounts;
  lesson_stems: { agent: string; stem: string; lessons: number };
  /** The ids are a JSON list. */
  lesson_sets: { digest: string; lesson_ids: string };
  memories: Origin & {
    key: Generated<number>;
    id: string;
    agent: string;
    user_id: string;
    kind: MemoryKind;
    content: string;
    /** Equal for contents that differ only in case, spacing and a final stop. */
    fingerprint: string;
    created_at: number;
  };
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
    /** The recorded turn, as it was when last looked at. */
    trajectory_id: string | null;
    outcome: Outcome | null;
    failed_calls: number | null;
    reward: number | null;
    due_at: number | null;
  };
  /** `due_at` is null once there is nothing more to do. */
  reflections: { id: string; noted_at: number; attempts: number; due_at: number | null };
  reflection_calls: { agent: string; at: number };
}
