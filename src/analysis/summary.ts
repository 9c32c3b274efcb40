// What is kept of a turn beside its spans: enough to list, filter, search and count it.

import type { ToolCall, Trajectory, TurnHeadline } from "../api/turns.ts";
import { storable, truncate } from "../lib/text.ts";
import { errorKindOf } from "./error-kind.ts";
import { type CallSummary, searchTextOf } from "./search.ts";

export const PREVIEW_LENGTH = 200;
const MAX_TOOL_NAME_LENGTH = 128;
const MAX_MESSAGE_LENGTH = 240;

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
    id: trajectory.id,
    trace_id: trajectory.trace_id,
    agent: trajectory.agent,
    conversation_id: trajectory.conversation_id,
    run_id: trajectory.run_id,
    user_id: trajectory.user_id,
    channel: trajectory.channel,
    dialect: trajectory.dialect,
    environment: trajectory.environment,
    kind: trajectory.kind,
    complete: trajectory.complete,
    outcome: trajectory.outcome,
    started_at: trajectory.started_at,
    duration_ms: trajectory.duration_ms,
    input: preview(trajectory.input),
    output: preview(trajectory.output),
    usage: trajectory.usage,
    provider: trajectory.provider,
    model: trajectory.model,
    prompt_hash: trajectory.prompt_hash,
    entry_path: trajectory.entry_path,
    release_digest: trajectory.release_digest,
    release_id: trajectory.release_id,
    derivation_error: trajectory.derivation_error,
    model_call_count: trajectory.model_calls.length,
    calls,
    search_text: searchTextOf(trajectory, calls),
  };
}
