// Everything in this file is public.
import type { ServedLesson as Lesson } from "../../api/lessons.ts";
import type { LessonKind, MemoryKind } from "../../model/memory.ts";
import type { SpanwheelOptions } from "./types.ts";

export type { Lesson, LessonKind, MemoryKind };

export interface MemoryOptions extends Pick<SpanwheelOptions, "agent" | "endpoint" | "key" | "headers" | "onWarning"> {
  /** The longest that a call waits for the service. 2,000 by default. */
  timeoutMs?: number;
}

export interface UserMemory {
  id: string;
  /** The agent that stored it, which in a shared namespace may be another. */
  agent: string;
  kind: MemoryKind;
  content: string;
  createdAt: Date;
}

/** The turn that a call is made in. */
export interface MemoryTurn {
  /** As the turn is recorded. The holdout is drawn by it. */
  conversationId?: string;
  /** By default, that of the active span. */
  traceId?: string;
  runId?: string;
}

export interface RecallDetails extends MemoryTurn {
  /** What the user asked. */
  query: string;
  /** Leave it out in a group, or when the user is not known: only lessons are then recalled. */
  userId?: string;
  /** Lowers the agent's token budget for this recall. */
  maxTokens?: number;
}

export interface Recall {
  /** Null when the service gave no answer. */
  recallId: string | null;
  /** True when the conversation gets no lessons, so that their lift can be measured. */
  holdout: boolean;
  lessons: Lesson[];
  memories: UserMemory[];
  /** The names of skills that were not recalled, for `viewSkill`. */
  otherSkills: string[];
  /** All of that as a block for the model, or empty. No recorded turn keeps a block. */
  context: string;
  /** The user's message with the block in front. Send it to the model, and keep `message` in your history. */
  prepend(message: string): string;
}

export interface RememberDetails extends MemoryTurn {
  userId: string;
  content: string;
  /** `fact` by default. */
  kind?: MemoryKind;
}

/** Rates the conversation's latest recorded turn, or the one before `runId`. Give a score, comment or correction. */
export interface RatingDetails {
  conversationId: string;
  runId?: string;
  userId?: string;
  /** From 0 to 1, or whether the answer was right. */
  score?: number | boolean;
  comment?: string;
  /** What the answer should have been. It becomes a proposed lesson. */
  correction?: string;
  /** What the rated turn was asked, for when its input is not recorded. */
  question?: string;
}

/** `reason` is `refused` when the service turned this request down, and else names a fault in reaching it. */
export type MemoryResult<T> = ({ ok: true } & T) | { ok: false; reason: string; error: string };

/** No call rejects. Text is sent with secrets masked. */
export interface AgentMemory {
  /** Call it at the start of each turn. While the service fails, it warns and recalls nothing. */
  recall(details: RecallDetails): Promise<Recall>;
  remember(details: RememberDetails): Promise<MemoryResult<{ id: string }>>;
  /** Newest first. `context` holds them as a block for the model, each with its id. */
  list(details: { userId: string }): Promise<MemoryResult<{ memories: UserMemory[]; context: string }>>;
  forget(details: { userId: string } & ({ id: string } | { all: true })): Promise<MemoryResult<{ forgotten: number }>>;
  viewSkill(details: MemoryTurn & { name: string }): Promise<MemoryResult<{ skill: Lesson; context: string }>>;
  /** `lessonId` names the lesson that a correction became, or was merged into. */
  rateLastTurn(details: RatingDetails): Promise<MemoryResult<{ feedbackId: string; lessonId: string | null }>>;
}
