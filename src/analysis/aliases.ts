// A turn is named after its top span, and which span that is changes as spans arrive. Its former ids follow from the
// spans alone, so they are the same in any order of arrival and after any rebuild.

import { trajectoryId } from "../model/turn-id.ts";
import { byStart, type Span } from "../otlp/span.ts";
import type { Delivery, DerivedTurn } from "./derive.ts";
import { isHandler } from "./find-turns.ts";
import { label } from "./identity.ts";

const RESPONSE_ID_KEYS = ["gen_ai.response.id", "ai.response.id"];

/** Another name by which feedback finds a turn: a former id, or the id of a model's response. */
export interface Alias {
  name: string;
  turnId: string;
  /** It counts only while no turn has the name for certain. */
  isGuess: boolean;
}

/** All of a turn's spans but the calls that end a branch, which never name a turn. */
function* namingSpans({ trajectory, spans }: DerivedTurn, parentIds: Set<string | null>): Generator<string> {
  const calls = new Set([...trajectory.model_calls, ...trajectory.tool_calls].map(({ span_id }) => span_id));
  for (const span of spans)
    if (!calls.has(span.spanId) || parentIds.has(span.spanId) || isHandler(span)) yield span.spanId;
}

/** Spans of no turn, each with the last turn that began before its end, if they overlap. `turns` are oldest first. */
function* beside(strays: Span[], turns: DerivedTurn[]): Generator<[Span, DerivedTurn]> {
  const tops = turns.map(({ spans }) => spans[0] as Span);
  let at = -1;
  for (const span of strays.sort((a, b) => Number(a.endNs - b.endNs) || byStart(a, b))) {
    while (at + 1 < tops.length && (tops[at + 1] as Span).startNs <= span.endNs) at++;
    if (at >= 0 && (tops[at] as Span).endNs >= span.startNs) yield [span, turns[at] as DerivedTurn];
  }
}

/** Every id under which a part of this trace could once have been shown, with the turn that it has become. */
export function formerIds(deliveries: Delivery[], turns: DerivedTurn[]): Map<string, DerivedTurn> {
  const all = deliveries.flatMap(({ spans }) => spans);
  const parentOf = new Map(all.map(({ spanId, parentSpanId }) => [spanId, parentSpanId]));
  const parentIds = new Set(parentOf.values());
  const bySpan = new Map<string, DerivedTurn>();
  const take = (spanId: string | null, turn: DerivedTurn): void => {
    if (spanId !== null && !bySpan.has(spanId)) bySpan.set(spanId, turn);
  };

  for (const turn of turns) for (const spanId of namingSpans(turn, parentIds)) take(spanId, turn);
  for (const turn of turns) {
    for (const span of turn.spans) {
      for (let id = span.parentSpanId; id !== null && !bySpan.has(id); id = parentOf.get(id) ?? null) take(id, turn);
    }
  }
  // Such as a second account of a turn, which stood for it until the better one came.
  const inTurns = new Set(turns.flatMap(({ spans }) => spans.map(({ spanId }) => spanId)));
  const strays = all.filter(({ spanId }) => !inTurns.has(spanId));
  for (const [{ spanId, parentSpanId }, turn] of beside(strays, turns)) {
    if (!parentOf.has(parentSpanId ?? "")) take(spanId, turn);
    take(parentSpanId, turn);
  }

  const ids = new Map([...bySpan].map(([spanId, turn]) => [trajectoryId(turn.trajectory.trace_id, spanId), turn]));
  for (const { trajectory } of turns) ids.delete(trajectory.id);
  return ids;
}

/** The turn that has or had this id. With `agent`, only one of that agent. */
export function turnNamed(
  deliveries: Delivery[],
  turns: DerivedTurn[],
  id: string,
  agent: string | null,
): DerivedTurn | undefined {
  const named = turns.filter(({ trajectory }) => trajectory.id === id);
  const meant = named.length > 0 ? named : [formerIds(deliveries, turns).get(id)];
  return meant.find((turn) => (agent ?? turn?.trajectory.agent) === turn?.trajectory.agent);
}

export function responseIdIn({ attributes }: Pick<Span, "attributes">): string | undefined {
  return RESPONSE_ID_KEYS.map((key) => label(attributes.get(key))).find(Boolean);
}

export function aliasesOf(deliveries: Delivery[], turns: DerivedTurn[]): Alias[] {
  const named = formerIds(deliveries, turns);
  for (const turn of turns) {
    for (const name of turn.spans.map(responseIdIn)) if (name && !named.has(name)) named.set(name, turn);
  }
  return [...named].map(([name, { trajectory }]) => ({ name, turnId: trajectory.id, isGuess: false }));
}
