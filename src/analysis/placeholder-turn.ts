// What stands for a trace whose deriving threw, so that it is listed and its spans can be reached.

import { Trajectory } from "../api/turns.ts";
import { firstOf } from "../lib/first-of.ts";
import { messageOf, storable, truncate } from "../lib/text.ts";
import { isoOf } from "../lib/time.ts";
import { GEN_AI, OTEL, SPANWHEEL, TURN_KINDS } from "../model/attributes.ts";
import { unknown } from "../model/outcome.ts";
import { trajectoryId } from "../model/turn-id.ts";
import { millisecondsBetween, millisecondsOf, type Span } from "../otlp/span.ts";
import { conversationOn, label as labelOf, userOn } from "./identity.ts";

const MAX_ERROR_LENGTH = 500;

type Nullable = { [Field in keyof Trajectory]-?: null extends Trajectory[Field] ? Field : never }[keyof Trajectory];
const NOT_CAPTURED = Object.fromEntries(Trajectory.keyof().options.map((field) => [field, null])) as Record<
  Nullable,
  null
>;

/** It reads nothing but ids, times and plain labels, so that it cannot fail in the same way. `spans` is not empty. */
export function placeholderTurn(spans: Span[], owner: string | null, fault: unknown): Trajectory {
  const ids = new Set<string | null>(spans.map(({ spanId }) => spanId));
  const top = spans.find(({ parentSpanId }) => !ids.has(parentSpanId)) ?? (spans[0] as Span);
  const first = (read: (span: Span) => string | undefined): string | null => firstOf(spans, read) ?? null;
  const label = (key: string): string | null =>
    first(({ attributes, resource }) => labelOf(attributes.get(key) ?? resource.attributes.get(key)));
  const kind = label(SPANWHEEL.kind);
  const endNs = spans.reduce((time, span) => (span.endNs > time ? span.endNs : time), 0n);
  const error = storable(truncate(messageOf(fault), MAX_ERROR_LENGTH));
  return {
    ...NOT_CAPTURED,
    id: trajectoryId(top.traceId, top.spanId),
    trace_id: top.traceId,
    agent: owner ?? label(SPANWHEEL.agent) ?? label(GEN_AI.agentName) ?? label(OTEL.serviceName) ?? "unknown",
    conversation_id: first(conversationOn),
    run_id: label(SPANWHEEL.runId),
    task_id: label(SPANWHEEL.taskId),
    user_id: first(userOn),
    channel: label(SPANWHEEL.channel),
    dialect: "unknown",
    environment: label(OTEL.environment),
    kind: TURN_KINDS.find((known) => known === kind) ?? "user",
    complete: false,
    truncated: false,
    ...unknown("not_derived"),
    error,
    derivation_error: error,
    attempts: 1,
    started_at: isoOf(millisecondsOf(top.startNs)),
    duration_ms: millisecondsBetween(top.startNs, endNs),
    attributes: {},
    model_calls: [],
    tool_calls: [],
    sub_agents: [],
  };
}
