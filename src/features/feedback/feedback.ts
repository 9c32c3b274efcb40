import type { TurnHeadline } from "../../analysis/trajectory.ts";

/** Who may say whether a turn solved its task, the most trusted first. */
export const SOURCES = ["verification", "user", "outcome", "judge"] as const;
export type Source = (typeof SOURCES)[number];

export const TARGETS = ["trajectory_id", "trace_id", "run_id", "conversation_id"] as const;
/** Only an evaluation event names its turn by a model's response. */
export type TargetType = (typeof TARGETS)[number] | "response_id";

export interface StoredFeedback {
  id: string;
  /** Only this agent's turns can receive it; null for any agent's. */
  agent: string | null;
  /** As the giver named it. The turn is looked up on each read, so spans may come later or be derived again. */
  target: { type: TargetType; id: string };
  source: Source;
  /** From 0 to 1. */
  score: number | null;
  comment: string | null;
  /** What the answer should have been. */
  correction: string | null;
  /** The check, the business outcome, the evaluation, or the judging model. */
  name: string | null;
  /** A judge's scores, of which `score` is the mean. */
  dimensions: Record<string, number> | null;
  /** What an evaluation event said, on its own scale. */
  evaluation?: { value: number | null; label: string | null };
  given_at: string;
  given_by: string;
  /** The user who rated, where the agent named them. It is kept only so that erasure finds the rating. */
  user_id?: string | null;
}

export interface Feedback extends StoredFeedback {
  /** Null while the target matches no stored turn. */
  trajectory_id: string | null;
}

export type TurnIdentity = Pick<
  TurnHeadline,
  "id" | "trace_id" | "agent" | "run_id" | "conversation_id" | "started_at"
>;

export interface FeedbackStore {
  /** False, and nothing changes, when the id is taken. */
  add(feedback: StoredFeedback): Promise<boolean>;
  get(id: string): Promise<Feedback | undefined>;
  /** By trajectory id, in the order it was given. Turns without any are left out. */
  ofTurns(turns: TurnIdentity[]): Promise<Map<string, Feedback[]>>;
  /** The last received first. With `agent`, what was given for that agent or reached one of its turns. */
  list(
    filter: { agent?: string; source?: Source },
    page: { limit: number; cursor?: number },
  ): Promise<{ items: Feedback[]; next_cursor: string | null }>;
  remove(ids: string[]): Promise<void>;
  /**
   * Gives the caller alone the first of these turns that may be judged now. The turn is then closed for `pauseMs`, and
   * for four times as long after each further attempt. Turns are forgotten `forgetMs` after their pause.
   */
  takeForJudging(ids: string[], times: { now: number; pauseMs: number; forgetMs: number }): Promise<string | undefined>;
}

export interface FeedbackStores {
  feedback: FeedbackStore;
}

/** What an evaluation said in its own terms, which may have given no score. */
export const describeEvaluation = (evaluation: StoredFeedback["evaluation"]): string => {
  const { label = null, value = null } = evaluation ?? {};
  return [label, value === null ? null : `value ${value}`].filter(Boolean).join(", ");
};
