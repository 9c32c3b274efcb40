import { byStart, type Span } from "../otlp/span.ts";
import { diagnosticsOtel } from "./dialects/openclaw/spans.ts";
import type { Turn } from "./find-turns.ts";
import { isFromRecorder } from "./span-outcome.ts";

export interface OwnedTurn {
  owner: string | null;
  turn: Turn;
}

const isDiagnostics = ({ turn }: OwnedTurn): boolean => turn.tops[0].dialect === diagnosticsOtel.name;

/** A recorder's turn and its sub-agents, which can outlast it. */
const recordedRuns = ({ tops, nodes }: Turn): Span[] =>
  [...tops, ...nodes.filter(({ step }) => step?.role === "agent")].map(({ span }) => span).filter(isFromRecorder);

/** A caller's traceparent can put thousands of turns in one trace, so `runs` are searched by halves. */
function overlapsAnyOf(runs: Span[]): (span: Span) => boolean {
  const ordered = runs.toSorted(byStart);
  let latest = 0n;
  const latestEnds = ordered.map(({ endNs }) => {
    if (endNs > latest) latest = endNs;
    return latest;
  });
  return ({ startNs, endNs }) => {
    let [low, high] = [0, ordered.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ordered[middle]?.startNs ?? 0n) <= endNs) low = middle + 1;
      else high = middle;
    }
    return (latestEnds[low - 1] ?? -1n) >= startNs;
  };
}

/**
 * Our recorder uses OpenClaw's trace id, so with diagnostics-otel on as well a trace holds each turn twice.
 * The recorder's account stands, except against spans that were sent with another agent's key.
 */
export function withoutDuplicateTurns<Found extends OwnedTurn>(turns: Found[]): Found[] {
  if (!turns.some(isDiagnostics)) return turns;
  const overlapsRunOf = new Map(
    [...new Set(turns.map(({ owner }) => owner))].map((owner) => {
      const rivals = turns.filter((other) => owner === null || other.owner === owner);
      return [owner, overlapsAnyOf(rivals.flatMap(({ turn }) => recordedRuns(turn)))];
    }),
  );
  const isDuplicate = ({ owner, turn }: OwnedTurn): boolean =>
    turn.tops.some(({ span }) => overlapsRunOf.get(owner)?.(span));
  return turns.filter((found) => !isDiagnostics(found) || !isDuplicate(found));
}
