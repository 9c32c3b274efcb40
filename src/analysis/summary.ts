// What is kept of a turn beside its spans: enough to list, filter, search and count it.

import { type ToolCall, type Trajectory, TurnHeadline } from "../api/turns.ts";
import { storable, truncate } from "../lib/text.ts";
import { errorKindOf } from "./error-kind.ts";
import { type CallSummary, searchTextOf } from "./search.ts";

export const PREVIEW_LENGTH = 200;
const MAX_TOOL_NAME_LENGTH = 128;
const MAX_MESSAGE_LENGTH = 240;
const HEADLINE_FIELDS = TurnHeadline.keyof().options;

export interface TurnSummary extends TurnHeadline {
  model_call_count: number;
  calls: CallSummary[];
}

export interface IndexedTurn extends TurnSummary {
  search_text: string;
}

/** Both ends of a long message, since a traceback names its error last. */
const excerptOf = (message: string): string =>
  storable(
    message.length <= MAX_MESSAGE_LENGTH
      ? message
      : truncate(message, MAX_MESSAGE_LENGTH / 2) + message.slice(-MAX_MESSAGE_LENGTH / 2),
  );

function summariseCall(call: ToolCall): CallSummary {
  const tool = storable(truncate(call.name, MAX_TOOL_NAME_LENGTH));
  const duration = call.duration_ms === null ? null : Math.round(call.duration_ms * 1000) / 1000;
  if (call.outcome !== "failed") return [tool, call.outcome, duration];
  return [tool, call.outcome, duration, errorKindOf(call), call.error ? excerptOf(call.error.trim()) : null];
}

export const preview = (text: string | null): string | null => text && storable(truncate(text, PREVIEW_LENGTH));

export function indexTurn(trajectory: Trajectory): IndexedTurn {
  const calls = trajectory.tool_calls.map(summariseCall);
  return {
    ...(Object.fromEntries(HEADLINE_FIELDS.map((field) => [field, trajectory[field]])) as TurnHeadline),
    input: preview(trajectory.input),
    output: preview(trajectory.output),
    model_call_count: trajectory.model_calls.length,
    calls,
    search_text: searchTextOf(trajectory, calls),
  };
}
