// A long turn that still runs is shown from its new spans alone, as deriving it whole each time would cost the square
// of its length. What only the whole can tell, such as a call that left no span, waits until it is derived whole.

import type { Usage } from "../api/turns.ts";
import { isoOf } from "../lib/time.ts";
import { foldCalls } from "./call-summary.ts";
import { sumOfCosts } from "./cost.ts";
import type { Delivery, DerivedTurn } from "./derive.ts";
import { evaluationResults } from "./evaluations.ts";
import { isHandler } from "./find-turns.ts";
import { mergeFailures, mergeFindings } from "./findings/in-turn.ts";
import { isRecord } from "./log-records.ts";
import { marksOf } from "./search.ts";
import type { IndexedTurn, TurnSummary } from "./summary.ts";

const LONG_TURN_SPANS = 32;

const isRunning = ({ trajectory, fault }: DerivedTurn): boolean => !trajectory.complete && !fault;

/** A log record and a span may tell of one call, which only the whole can count once. */
export const isLongRunning = (turns: DerivedTurn[]): boolean =>
  turns.some((turn) => isRunning(turn) && turn.spans.length >= LONG_TURN_SPANS && !turn.spans.some(isRecord));

/** Whether these new spans, which make `turns` alone, end no turn and judge none. */
export const canExtend = (deliveries: Delivery[], turns: DerivedTurn[]): boolean =>
  turns.every(isRunning) &&
  deliveries.every(({ spans }) =>
    spans.every(
      (span) =>
        span.parentSpanId !== null && !isHandler(span) && !isRecord(span) && evaluationResults(span).length === 0,
    ),
  );

function addUsage(sum: Usage | null, more: Usage | null): Usage | null {
  if (!sum || !more) return sum ?? more;
  const total = { ...sum };
  for (const [field, count] of Object.entries(more) as [keyof Usage, number | null][])
    if (count !== null) total[field] = (total[field] ?? 0) + count;
  return total;
}

/** Its search entry holds its marks alone. */
export function extendTurn(turn: TurnSummary, part: TurnSummary): IndexedTurn {
  const starts = [turn, part].map(({ started_at }) => Date.parse(started_at)) as [number, number];
  const start = Math.min(...starts);
  const known = Object.entries(turn).filter(([, value]) => value !== null);
  // A call without a span here may have had one earlier.
  const calls = part.calls.filter(([, , duration]) => duration !== null);
  const priced = [turn, part].filter(({ model_call_count }) => model_call_count > 0);
  const extended: TurnSummary = {
    ...part,
    ...Object.fromEntries(known),
    started_at: isoOf(start),
    duration_ms: Math.max(starts[0] - start + turn.duration_ms, starts[1] - start + part.duration_ms),
    provider: part.provider ?? turn.provider,
    model: part.model ?? turn.model,
    usage: addUsage(turn.usage, part.usage),
    cost_usd: priced.length > 0 ? sumOfCosts(priced.map(({ cost_usd }) => cost_usd)) : null,
    findings: mergeFindings([turn, part].flatMap(({ findings }) => Object.entries(findings))),
    failures: mergeFailures([turn, part].flatMap(({ failures = [] }) => failures)),
    model_call_count: turn.model_call_count + part.model_call_count,
    calls: foldCalls([...turn.calls, ...calls]),
  };
  return { ...extended, search_text: marksOf(extended) };
}
