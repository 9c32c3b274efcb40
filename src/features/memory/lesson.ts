import type { ServedLesson } from "../../model/memory.ts";

export const MAX_LESSON_LENGTH = 2000;
export const MAX_SKILL_LENGTH = 20_000;
export const MAX_SITUATION_LENGTH = 300;
export const MAX_SKILL_NAME_LENGTH = 64;

/** Only the activation of a release makes a lesson `served`, or `retired` afterwards. */
export const LESSON_STATUSES = ["proposed", "served", "retired", "dismissed", "replaced"] as const;
export type LessonStatus = (typeof LESSON_STATUSES)[number];

export type LessonText = Pick<ServedLesson, "kind" | "name" | "situation" | "content">;

/** Its text never changes, since releases name it by id. A rewording is a new lesson that replaces it. */
export interface Lesson extends ServedLesson {
  status: LessonStatus;
  source: "correction" | "reflection" | "manual";
  replaced_by: string | null;
  created_at: string;
  created_by: string;
}

/** Turns that a lesson was recalled or viewed in. One without a reward is neither helpful nor harmful. */
export interface Counts {
  turns: number;
  helpful: number;
  harmful: number;
}

export interface AgentCounts extends Counts {
  lesson_id: string;
  /** The agent whose turns these are. */
  agent: string;
}

/** Where something was said. It is erased with any of these. */
export interface Origin {
  user_id: string | null;
  conversation_id: string | null;
  run_id: string | null;
  trace_id: string | null;
}

export const originOf = ({ user_id, conversation_id, run_id, trace_id }: Partial<Origin>): Origin => ({
  user_id: user_id ?? null,
  conversation_id: conversation_id ?? null,
  run_id: run_id ?? null,
  trace_id: trace_id ?? null,
});

/** Holds no text, so that it can outlive the turn. */
export interface Evidence extends Origin {
  /** The id of the feedback or, for a failure that nobody remarked on, of the turn. */
  id: string;
  type: "correction" | "low_score" | "failure";
  trajectory_id: string | null;
  at: string;
}

export interface EvidenceLink extends Evidence {
  /** The lesson was written from this, and so may quote it. Later evidence only supports it. */
  is_source: boolean;
}

export const servedForm = ({ id, agent, kind, name, situation, content }: ServedLesson): ServedLesson => ({
  id,
  agent,
  kind,
  name,
  situation,
  content,
});
