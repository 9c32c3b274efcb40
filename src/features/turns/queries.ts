import { formerIds } from "../../analysis/aliases.ts";
import { type Delivery, type DerivedTurn, deriveTurns, deriveUnder, spansByOwner } from "../../analysis/derive.ts";
import { distinctSpans } from "../../analysis/duplicate-spans.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { traceIdOf } from "../../analysis/trajectory.ts";
import type { Span } from "../../otlp/span.ts";
import type { TrajectoryStores, TurnFilter } from "../../storage/span-store.ts";
import type { OutcomeCounts } from "../statistics/index.ts";

export interface TurnListItem extends Omit<TurnSummary, "calls"> {
  tool_outcomes: OutcomeCounts;
}

export async function listTurns(
  { turns }: TrajectoryStores,
  filter: TurnFilter,
  page: { limit: number; cursor?: string },
): Promise<{ items: TurnListItem[]; next_cursor: string | null }> {
  const { items, next_cursor } = await turns.list(filter, page);
  const listed = items.map(({ calls, ...summary }) => {
    const tool_outcomes = { ok: 0, failed: 0, unknown: 0 };
    for (const [, outcome] of calls) tool_outcomes[outcome]++;
    return { ...summary, tool_outcomes };
  });
  return { items: listed, next_cursor };
}

/** A whole trajectory is never stored: it is derived from its spans on each read. `id` may be a former one. */
export async function findTurn(
  stores: TrajectoryStores,
  id: string,
  agent: string | null,
): Promise<DerivedTurn | undefined> {
  const traceId = traceIdOf(id);
  if (!traceId) return undefined;
  const [stored, ruleSet] = await Promise.all([stores.traces.read([traceId]), stores.rules.current()]);
  const deliveries = stored.get(traceId) ?? [];
  const turns = deriveUnder(ruleSet, deliveries);
  const named = turns.filter(({ trajectory }) => trajectory.id === id);
  const meant = named.length > 0 ? named : [formerIds(deliveries, turns).get(id)];
  return meant.find((turn) => (agent ?? turn?.trajectory.agent) === turn?.trajectory.agent);
}

/** One copy of each span of a trace; with `agent`, only what that agent sent or did. */
export function visibleSpans(deliveries: Delivery[], agent: string | null, derived?: DerivedTurn[]): Span[] {
  if (agent === null) return distinctSpans(deliveries.flatMap(({ spans }) => spans));
  const turns = (derived ?? deriveTurns(deliveries, [])).filter(({ trajectory }) => trajectory.agent === agent);
  return distinctSpans([...(spansByOwner(deliveries).get(agent) ?? []), ...turns.flatMap(({ spans }) => spans)]);
}

export async function traceSpans({ traces }: TrajectoryStores, traceId: string, agent: string | null): Promise<Span[]> {
  return visibleSpans((await traces.read([traceId])).get(traceId) ?? [], agent);
}
