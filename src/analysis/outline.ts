// What is kept of every trace, with a turn or without, so that it can be found by service, span name and outcome.

import { asText } from "../lib/json.ts";
import { storable, truncate } from "../lib/text.ts";
import { HOUR } from "../lib/time.ts";
import { OTEL, SPANWHEEL } from "../model/attributes.ts";
import type { Verdict } from "../model/outcome.ts";
import { trajectoryId } from "../model/turn-id.ts";
import { millisecondsBetween, millisecondsOf, type Span } from "../otlp/span.ts";
import { type Delivery, type DerivedTurn, spansByOwner } from "./derive.ts";
import { distinctSpans } from "./duplicate-spans.ts";

const MAX_NAME_LENGTH = 256;
const MAX_SPANS_PER_SECTION = 500;

/** Spans of one trace that share a service, an agent and the hour in which they started. */
export interface Section {
  service: string;
  /** The agent whose keys may read these spans. */
  agent: string | null;
  firstStart: number;
  lastStart: number;
  longestMs: number;
  hasError: boolean;
  /** Each pair once. */
  operations: [name: string, outcome: string | null][];
  /** One entry for each span whose parent is in another service. */
  callers: [service: string, agent: string | null][];
}

export const indexedName = (name: string): string => storable(truncate(name, MAX_NAME_LENGTH));

export const serviceOf = ({ resource }: Span): string =>
  indexedName(asText(resource.attributes.get(OTEL.serviceName)) ?? "unknown_service");

/** The derived outcome of each span that is a turn, a sub-agent, a model call or a tool call. */
export function verdictsOf(turns: DerivedTurn[]): Map<Span, Verdict> {
  const verdicts = new Map<Span, Verdict>();
  for (const { trajectory, spans } of turns) {
    const bySpanId = new Map<string | null, Verdict>();
    for (const calls of [trajectory.sub_agents, trajectory.model_calls, trajectory.tool_calls])
      for (const call of calls) bySpanId.set(call.span_id, call);
    for (const span of spans) {
      const verdict = bySpanId.get(span.spanId);
      if (verdict) verdicts.set(span, verdict);
      else if (trajectory.id === trajectoryId(span.traceId, span.spanId)) verdicts.set(span, trajectory);
    }
  }
  return verdicts;
}

interface Placed {
  span: Span;
  service: string;
  agent: string | null;
  start: number;
  outcome: string | null;
}

function place(deliveries: Delivery[], turns: DerivedTurn[]): Placed[] {
  const verdicts = verdictsOf(turns);
  const agents = new Map<Span, string>();
  for (const { trajectory, spans } of turns) for (const span of spans) agents.set(span, trajectory.agent);
  return [...spansByOwner(deliveries)].flatMap(([owner, spans]) =>
    distinctSpans(spans).map((span) => {
      const stated = asText(span.attributes.get(SPANWHEEL.outcome));
      return {
        span,
        service: serviceOf(span),
        agent: owner ?? agents.get(span) ?? null,
        start: millisecondsOf(span.startNs),
        outcome: verdicts.get(span)?.outcome ?? (stated ? indexedName(stated) : null),
      };
    }),
  );
}

function sectionOf(members: Placed[], byId: Map<string | null, Placed>): Section {
  const { service, agent, start } = members[0] as Placed;
  const section: Section = {
    service,
    agent,
    firstStart: start,
    lastStart: start,
    longestMs: 0,
    hasError: false,
    operations: [],
    callers: [],
  };
  for (const { span, start, outcome } of members) {
    section.firstStart = Math.min(section.firstStart, start);
    section.lastStart = Math.max(section.lastStart, start);
    section.longestMs = Math.max(section.longestMs, millisecondsBetween(span.startNs, span.endNs));
    section.hasError ||= span.status === "error" || span.attributes.has("error");
    const name = indexedName(span.name);
    if (!section.operations.some((pair) => pair[0] === name && pair[1] === outcome)) {
      section.operations.push([name, outcome]);
    }
    const parent = byId.get(span.parentSpanId);
    if (parent && parent.service !== service) section.callers.push([parent.service, parent.agent]);
  }
  return section;
}

export function outlineOf(deliveries: Delivery[], turns: DerivedTurn[]): Section[] {
  const placed = place(deliveries, turns);
  const byId = new Map<string | null, Placed>(placed.map((member) => [member.span.spanId, member]));
  const groups = Map.groupBy(
    placed,
    ({ service, agent, start }, index) =>
      `${Math.floor(index / MAX_SPANS_PER_SECTION)}\0${Math.floor(start / HOUR)}\0${service}\0${agent ?? ""}`,
  );
  return [...groups.values()].map((members) => sectionOf(members, byId));
}
