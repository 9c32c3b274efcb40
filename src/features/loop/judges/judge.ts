import type { Judgement } from "../../../api/campaigns.ts";
import type { Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import type { JsonObject } from "../../../lib/json.ts";
import { meanOf } from "../../../lib/statistics.ts";
import type { ChatMessage, ChatModel } from "../models.ts";

/** Calls a model under the campaign's ceiling. */
export type Ask = (model: ChatModel, messages: ChatMessage[], schema?: JsonObject) => Promise<string>;

export interface Judge {
  name: string;
  /** Only `deterministic` judges count as verification. */
  kind: "deterministic" | "model";
  /** With one, judgements are stored and reused; it must change whenever the judge does. */
  fingerprint?: string;
  /** Null when it has nothing to say about this task. */
  judge(task: Task, run: Run, ask: Ask): Judgement | null | Promise<Judgement | null>;
}

/** What tells whether an earlier score came from this same judge. */
export const judgeIdentity = ({ fingerprint, name }: Judge): string => fingerprint ?? name;

export const scoreOf = ({ dimensions }: Judgement): number => meanOf(Object.values(dimensions)) ?? 0;

export function checked(judgement: Judgement | null): Judgement | null {
  const scores = Object.entries(judgement?.dimensions ?? {});
  const wrong = scores.find(([, score]) => typeof score !== "number" || !(score >= 0 && score <= 1));
  if (wrong) throw new RangeError(`${wrong[0]} must be from 0 to 1, not ${wrong[1]}`);
  return scores.length > 0 ? judgement : null;
}
