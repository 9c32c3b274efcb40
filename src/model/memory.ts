// The kinds and limits of lessons and memories. They are apart from the contracts so that plugins and pages need no zod.
import { wordsOf } from "../lib/words.ts";

export const MEMORY_KINDS = ["fact", "preference", "lesson"] as const;
export type MemoryKind = (typeof MEMORY_KINDS)[number];

export const LESSON_KINDS = ["lesson", "skill"] as const;
export type LessonKind = (typeof LESSON_KINDS)[number];

export const LESSON_STATUSES = ["proposed", "served", "retired", "dismissed", "replaced"] as const;
export type LessonStatus = (typeof LESSON_STATUSES)[number];

/** A skill's name as it is stored, however a person or a model spells it. */
export const skillNameOf = (typed: string): string => wordsOf(typed.normalize().toLowerCase()).join("-");

export const MAX_LESSON_LENGTH = 2000;
export const MAX_SKILL_LENGTH = 20_000;
export const MAX_SITUATION_LENGTH = 300;
export const MAX_SKILL_NAME_LENGTH = 64;
export const DEFAULT_MIN_RELEVANCE = 0.15;
export const MAX_MEMORIES_CAP = 10_000;
export const MAX_MEMORY_LENGTH = 2000;
/** No more of a query or a question is read, so no more need be sent. */
export const MAX_QUERY_LENGTH = 8000;

/** In a ranker, a memory is known only by this and its kind. */
export const MEMORY_ITEM = "memory:";
/** What a ranker's `beside` holds in place of a lesson's id. */
export const [NO_LESSON, ANY_LESSON] = ["none", "any"];
/** A ranker does not tell more shared words from this many. */
export const MOST_SHARED_WORDS = 3;
export const MAX_RANKER_TURNS = 20_000;
