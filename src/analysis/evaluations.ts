// Turns OpenTelemetry's gen_ai.evaluation.result events into feedback.

import { hash } from "node:crypto";
import type { StoredFeedback } from "../api/feedback.ts";
import { asText } from "../lib/json.ts";
import { storable, truncate } from "../lib/text.ts";
import { isoOf } from "../lib/time.ts";
import { EVALUATION_EVENT, OTEL } from "../model/attributes.ts";
import { MAX_TEXT_LENGTH } from "../model/feedback.ts";
import { millisecondsOf, type Span, type SpanEvent } from "../otlp/span.ts";
import { type Alias, responseIdIn } from "./aliases.ts";
import { type Delivery, type DerivedTurn, spansByOwner } from "./derive.ts";
import { distinctSpans } from "./duplicate-spans.ts";
import { evaluationScore } from "./evaluation-score.ts";
import { indexedName, serviceOf } from "./outline.ts";

/** Bridges that cannot add events send each as a span of its name. */
export function evaluationResults(span: Span): SpanEvent[] {
  const { name, endNs, events } = span;
  const results = events.filter(
    (event) => event.name === EVALUATION_EVENT || event.attributes.get("event.name") === EVALUATION_EVENT,
  );
  return results.length === 0 && name === EVALUATION_EVENT
    ? [{ name, timeNs: endNs, attributes: span.attributes }]
    : results;
}

function numberOf(value: unknown): number | null {
  const number = typeof value === "boolean" || asText(value)?.trim() ? Number(value) : value;
  return Number.isFinite(number) ? (number as number) : null;
}

type Said = Omit<StoredFeedback, "id" | "agent" | "target">;

function saidIn({ attributes, timeNs }: SpanEvent, span: Span): Said | undefined {
  const text = (key: string): string => asText(attributes.get(`gen_ai.evaluation.${key}`)) ?? "";
  const name = indexedName(text("name"));
  const label = indexedName(text("score.label")) || null;
  const value = numberOf(attributes.get("gen_ai.evaluation.score.value"));
  const comment = storable(truncate(text("explanation"), MAX_TEXT_LENGTH)) || null;
  // An evaluator that broke has said nothing about the turn.
  if (attributes.has(OTEL.errorType) || (value ?? label ?? comment) === null) return undefined;
  return {
    source: "judge",
    score: evaluationScore(name, value, label),
    comment,
    correction: null,
    name: name || null,
    dimensions: null,
    evaluation: { value, label },
    given_at: isoOf(millisecondsOf(timeNs || span.endNs)),
    given_by: `otlp:${serviceOf(span)}`,
  };
}

export interface Evaluations {
  /** Each has an id that its event alone decides. */
  feedback: StoredFeedback[];
  /** The given aliases, and guesses at the responses that the events name. */
  aliases: Alias[];
}

export function evaluationsOf(deliveries: Delivery[], turns: DerivedTurn[], aliases: Alias[]): Evaluations {
  const feedback: StoredFeedback[] = [];
  if (!deliveries.some(({ spans }) => spans.some((span) => evaluationResults(span).length > 0)))
    return { feedback, aliases };
  const byName = new Map(aliases.map((alias) => [alias.name, alias]));
  const byId = new Map(turns.map(({ trajectory }) => [trajectory.id, trajectory]));
  const holders = new Map(turns.flatMap(({ trajectory, spans }) => spans.map((span) => [span, trajectory] as const)));
  const namingResponses = new Set(turns.filter(({ spans }) => spans.some(responseIdIn)).map((turn) => turn.trajectory));

  function addressOf(event: SpanEvent, span: Span, owner: string | null): Pick<StoredFeedback, "agent" | "target"> {
    const [responseId, holder] = [responseIdIn(event), holders.get(span)];
    const alias = byName.get(responseId ?? "");
    const turn = !responseId ? holder : alias?.isGuess === false ? byId.get(alias.turnId) : undefined;
    if (turn) return { agent: owner ?? turn.agent, target: { type: "trajectory_id", id: turn.id } };
    if (!responseId) return { agent: owner, target: { type: "trace_id", id: span.traceId } };
    // The response is in another trace, unless this turn's emitter simply records no such ids.
    if (holder && !alias && !namingResponses.has(holder))
      byName.set(responseId, { name: responseId, turnId: holder.id, isGuess: true });
    return { agent: owner, target: { type: "response_id", id: responseId } };
  }

  for (const [owner, spans] of spansByOwner(deliveries)) {
    for (const span of distinctSpans(spans)) {
      for (const [place, event] of evaluationResults(span).entries()) {
        const said = saidIn(event, span);
        const id = `fb_${hash("sha256", `${span.traceId} ${span.spanId} ${place}`).slice(0, 32)}`;
        if (said) feedback.push({ id, ...addressOf(event, span, owner), ...said });
      }
    }
  }
  return { feedback, aliases: [...byName.values()] };
}
