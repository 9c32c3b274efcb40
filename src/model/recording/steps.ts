import { RandomIdGenerator } from "@opentelemetry/sdk-trace";
import type { TurnKind } from "../attributes.ts";
import type { Verdict } from "../outcome.ts";
import type { Snapshot } from "./content.ts";

/** How a step ended. */
export interface Ending {
  verdict: Verdict;
  /** The host's words for a failure. They may quote user content, so they are sent only with content on. */
  error?: string;
  /** A short class of failure, sent either way. */
  errorType?: string;
  exitCode?: number;
  httpStatus?: number;
}

export interface Usage {
  /** Includes cached tokens. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
}

export type MessagePart =
  { type: "text" | "reasoning"; content: string } | { type: "tool_call"; id: string; name: string; arguments: unknown };

export interface Placement {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  /** The span id of the turn that counts as incomplete if this step is lost. A turn names itself. */
  turnId: string;
  /** Milliseconds since 1970. */
  start: number;
  end: number;
}

export interface TurnFacts {
  type: "turn";
  ending: Ending;
  kind: TurnKind;
  agentName?: string;
  conversationId?: string;
  runId?: string;
  taskId?: string;
  userId?: string;
  channel?: string;
  entryPath?: string;
  attempts?: number;
  provider?: string;
  model?: string;
  /** Only where the model calls carry none, since other backends add the two. */
  usage?: Usage;
  toolNames?: string[];
  /** Hashed with content on or off. */
  systemPrompt?: string;
  toolDefinitions?: Snapshot;
  input?: string;
  output?: string;
}

export interface ModelFacts {
  type: "model";
  ending: Ending;
  provider?: string;
  model?: string;
  responseModel?: string;
  responseId?: string;
  finishReason?: string;
  usage?: Partial<Usage>;
  /** A snapshot of `MessagePart[]`. */
  output?: Snapshot;
}

export interface ToolFacts {
  type: "tool";
  ending: Ending;
  name: string;
  callId?: string;
  /** The id under which the model asked for this call, where it went through a wrapper tool. */
  wrapperCallId?: string;
  /** A shell command, from which the program's name is taken with content on or off. */
  command?: string;
  arguments?: Snapshot;
  result?: Snapshot;
}

export type Facts = TurnFacts | ModelFacts | ToolFacts;
/** A finished turn, model call or tool call, as plain data that a hook can hand over at once. */
export type Step = Facts & Placement;

export const ids = new RandomIdGenerator();

let latest = 0;

/** Wall-clock milliseconds that never repeat, so steps within one millisecond keep their order. */
export function now(): number {
  const clock = Date.now();
  latest = clock > latest || latest - clock > 1000 ? clock : latest + 0.002;
  return latest;
}
