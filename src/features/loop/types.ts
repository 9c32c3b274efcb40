import type { Outcome } from "../../model/outcome.ts";
import type { ReleaseContent } from "../../model/release.ts";

/** What can be checked about a run without a model. Text is compared without regard to case or runs of spaces. */
export interface Expectation {
  answer_equals?: string;
  answer_contains?: string[];
  answer_excludes?: string[];
  tools_called?: string[];
  tools_not_called?: string[];
  /** Scores the share of tool calls that are ok. Calling none scores 0, so that giving up is no way to win. */
  tools_succeed?: boolean;
}

export interface Task {
  id: string;
  input: string;
  /** Tasks of one group, such as a conversation, are not independent: they share a split and count as one. */
  group?: string | null;
  expect?: Expectation | null;
  /** A good answer or a user's correction, for a model judge to compare with. */
  reference?: string | null;
  /** Hashes of the inputs that it had before it was edited. */
  former_inputs?: string[];
}

export const SPLITS = ["train", "validation", "holdout"] as const;
export type Split = (typeof SPLITS)[number];
export type Splits<T extends Task = Task> = Record<Split, T[]>;

/** One side of a comparison. Null leaves the agent's own prompt or model. */
export interface Arm extends Pick<ReleaseContent, "prompt" | "model"> {
  /** A release's lessons, in the service's own cycles. */
  lessons_digest?: string | null;
}

export interface RunToolCall {
  name: string;
  outcome: Outcome;
  arguments?: unknown;
  result?: unknown;
  error?: string | null;
}

/** What the agent did with a task. What is null or left out was not observed. */
export interface Run {
  output: string | null;
  /** `failed` is a crashed agent, and scores 0. */
  outcome?: Outcome;
  error?: string | null;
  tool_calls?: RunToolCall[] | null;
  usage?: { input_tokens: number | null; output_tokens: number | null } | null;
  /** The model that ran, which prices the usage. */
  model?: string | null;
  duration_ms?: number | null;
  /** The dispatcher's own check of the result, from 0 to 1. */
  verified?: number | null;
  trajectory_id?: string | null;
}

/** An infrastructure fault. It says nothing about the agent, so it is left out instead of scoring 0. */
export interface Exclusion {
  excluded: string;
}

export interface Cell {
  /** A hash of all that affects the run. A dispatcher that queues work can use it to do so once. */
  key: string;
  task: Task;
  arm: Arm;
  repeat: number;
  /** The same for both arms of a task. */
  seed: number;
  signal?: AbortSignal;
}

/** Runs the agent on one task. Throwing counts as a crashed agent. */
export type Dispatch = (cell: Cell) => Promise<Run | Exclusion>;
