// What an agent and the service say to each other about lessons and memories. docs/memory.md describes it.
import { wordsOf } from "../lib/words.ts";

/** Each takes a POST with an `agent` key. User ids and questions travel in bodies, which no access log keeps. */
export const MEMORY_ROUTES = {
  /** RecallRequest → 200 RecallAnswer */
  recall: "/v1/recall",
  /** RememberRequest → 201 Memory, also for one that the user already has; 409 at the user's cap */
  remember: "/v1/memories",
  /** UserRequest → 200 MemoryList */
  list: "/v1/memories/list",
  /** ForgetRequest → 200 ForgetAnswer */
  forget: "/v1/memories/forget",
  /** SkillRequest → 200 ServedLesson; 404 unless the skill is being served */
  viewSkill: "/v1/skills/view",
  /** RatingRequest → 201 RatingAnswer */
  rate: "/v1/ratings",
} as const;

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

export interface Memory {
  id: string;
  /** The agent that stored it, which in a shared namespace may not be the one that asks. */
  agent: string;
  user_id: string;
  kind: MemoryKind;
  content: string;
  created_at: string;
}

export interface ServedLesson {
  id: string;
  /** The agent whose release holds it. */
  agent: string;
  kind: LessonKind;
  /** Only skills have one. */
  name: string | null;
  /** When it applies. */
  situation: string | null;
  content: string;
}

/**
 * The turn that a request is made in. The service finds the recorded turn by `run_id`, else by `trace_id`, else by
 * conversation and time, so a recall is tied to its outcome without the recorder knowing of it.
 */
export interface TurnContext {
  /** May be left out with a key that is bound to an agent. */
  agent?: string | null;
  /** Left out when nothing personal may be recalled. */
  user_id?: string | null;
  /** As the recorder names it. The holdout is drawn by it. */
  conversation_id?: string | null;
  run_id?: string | null;
  trace_id?: string | null;
}

export interface RecallRequest extends TurnContext {
  query: string;
  /** Lowers the agent's token budget for this recall. */
  max_tokens?: number | null;
}

export interface Recalled {
  /** Lessons and skills that bear on the query, best first. */
  lessons: ServedLesson[];
  memories: Memory[];
  /** The names of skills that were not recalled, and can be viewed. */
  other_skills: string[];
}

export interface RecallAnswer extends Recalled {
  recall_id: string;
  /** True when the conversation gets no lessons, so that their lift can be measured. */
  holdout: boolean;
}

export interface RememberRequest extends TurnContext {
  user_id: string;
  kind: MemoryKind;
  content: string;
}

export interface UserRequest extends Pick<TurnContext, "agent"> {
  user_id: string;
}

export interface MemoryList {
  /** All of them, newest first, in a held-out conversation too. */
  items: Memory[];
}

/** Either `id`, or `all: true`. */
export interface ForgetRequest extends UserRequest {
  id?: string | null;
  all?: boolean | null;
}

export interface ForgetAnswer {
  /** 0 when the id is not one of this user's memories. */
  forgotten: number;
}

export interface SkillRequest extends TurnContext {
  name: string;
}

/** Rates the conversation's last turn before the one that `run_id` names. It needs a score, comment or correction. */
export interface RatingRequest extends Omit<TurnContext, "trace_id"> {
  conversation_id: string;
  /** From 0 to 1, or true or false. */
  score?: number | boolean | null;
  comment?: string | null;
  /** What the answer should have been. It becomes a proposed lesson. */
  correction?: string | null;
  /** What the rated turn was asked, for when its input is not recorded. */
  question?: string | null;
}

export interface RatingAnswer {
  feedback_id: string;
  /** The lesson that the correction became or was merged into. A new one waits for approval. */
  lesson_id: string | null;
}
