import type { Price } from "../api/prices.ts";
import type { RuleDefinition } from "../api/rules.ts";
import type { Trajectory } from "../api/turns.ts";
import { asText } from "../lib/json.ts";
import { SPANWHEEL } from "../model/attributes.ts";
import type { Span } from "../otlp/span.ts";
import { assemble } from "./assemble.ts";
import { priceTurn } from "./cost.ts";
import { distinctSpans } from "./duplicate-spans.ts";
import { withoutDuplicateTurns } from "./duplicate-turns.ts";
import { findTurns } from "./find-turns.ts";
import { placeholderTurn } from "./placeholder-turn.ts";
import { type Activations, releaseOf } from "./release-of.ts";
import { buildSpanTree } from "./span-tree.ts";
import { identities } from "./turn-identity.ts";

/** Raise this when the same spans would give another trajectory: stores then rebuild themselves at start-up. */
export const DERIVATION_VERSION = 4;

/** Spans of one trace that arrived together. `owner` is the agent that the sender's key is bound to. */
export interface Delivery {
  owner: string | null;
  spans: Span[];
}

export interface DerivedTurn {
  trajectory: Trajectory;
  spans: Span[];
  /** What deriving threw, where this only stands for the trace. */
  fault?: unknown;
}

export const statedAgent = (span: Span): string | undefined =>
  asText(span.attributes.get(SPANWHEEL.agent) ?? span.resource.attributes.get(SPANWHEEL.agent));

/**
 * Spans sent with an agent's own key are kept apart from the rest of their trace, so that such a key cannot
 * alter another agent's turn. Spans that name the agent, sent with an unbound key, join them.
 */
export function spansByOwner(deliveries: Delivery[]): Map<string | null, Span[]> {
  const groups = new Map<string | null, Span[]>(deliveries.map(({ owner }) => [owner, []]));
  for (const { owner, spans } of deliveries) {
    for (const span of spans) (groups.get(owner ?? statedAgent(span) ?? null) ?? groups.get(null))?.push(span);
  }
  return groups;
}

function assembleTurns(deliveries: Delivery[], rules: readonly RuleDefinition[]): DerivedTurn[] {
  const found = [...spansByOwner(deliveries)].flatMap(([owner, spans]) => {
    const trace = buildSpanTree(distinctSpans(spans));
    const turns = findTurns(trace);
    const identityOf = identities(trace, turns);
    return turns.map((turn) => ({ owner, turn, identity: identityOf(turn) }));
  });
  const turns = withoutDuplicateTurns(found).map(({ owner, turn, identity }) => ({
    trajectory: assemble(turn, rules, owner, identity),
    spans: turn.nodes.map((node) => node.span),
  }));
  const orderOf = ({ trajectory }: DerivedTurn): string => trajectory.started_at + trajectory.id + trajectory.agent;
  return turns.sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
}

/** One turn for each owner's spans, which says why they have no other. */
export const placeholderTurns = (deliveries: Delivery[], fault: unknown): DerivedTurn[] =>
  [...spansByOwner(deliveries)].flatMap(([owner, sent]) => {
    const spans = distinctSpans(sent);
    return spans.length > 0 ? { trajectory: placeholderTurn(spans, owner, fault), spans, fault } : [];
  });

/** Every turn of one trace, oldest first. The order, batching and repetition of deliveries make no difference. */
export function deriveTurns(deliveries: Delivery[], rules: readonly RuleDefinition[]): DerivedTurn[] {
  try {
    return assembleTurns(deliveries, rules);
  } catch (fault) {
    return placeholderTurns(deliveries, fault);
  }
}

/** All that turns depend on besides their spans. */
export interface Judging {
  rules: readonly RuleDefinition[];
  activations: Activations;
  prices: readonly Price[];
}

/** Leaves out whatever else the argument holds, which need not be sent to a thread. */
export const judgingOf = ({ rules, activations, prices }: Judging): Judging => ({ rules, activations, prices });

/** The same turns, each with its cost and the release that it ran. */
export function deriveInFull({ rules, activations, prices }: Judging, deliveries: Delivery[]): DerivedTurn[] {
  const turns = deriveTurns(deliveries, rules);
  for (const { trajectory } of turns) {
    trajectory.release_id = releaseOf(trajectory, activations);
    priceTurn(trajectory, prices);
  }
  return turns;
}

/** One copy of each span of a trace; with `agent`, only what that agent sent or did. */
export function visibleSpans(deliveries: Delivery[], agent: string | null, derived?: DerivedTurn[]): Span[] {
  if (agent === null) return distinctSpans(deliveries.flatMap(({ spans }) => spans));
  const turns = (derived ?? deriveTurns(deliveries, [])).filter(({ trajectory }) => trajectory.agent === agent);
  return distinctSpans([...(spansByOwner(deliveries).get(agent) ?? []), ...turns.flatMap(({ spans }) => spans)]);
}
