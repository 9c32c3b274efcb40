import type { ReactNode } from "react";
import type { Overview } from "../../api/statistics.ts";
import { formatDuration } from "../../lib/durations.ts";
import { formatCost } from "../../lib/money.ts";
import { OUTCOMES } from "../../model/outcome.ts";
import { PeriodChart, type Series } from "../components/period-chart.tsx";
import { formatCompact } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

const outcomesOf = (counts: "turns" | "tool_calls"): Series[] =>
  OUTCOMES.map((outcome) => ({ name: outcome, colour: `var(--${outcome})`, of: (period) => period[counts][outcome] }));

const LATENCY: Series[] = [
  { name: "median", colour: "var(--series-1)", of: ({ latency_ms }) => latency_ms?.p50 ?? null },
  { name: "95th percentile", colour: "var(--series-2)", of: ({ latency_ms }) => latency_ms?.p95 ?? null },
];

const TOKENS: Series[] = [
  { name: "input", colour: "var(--series-1)", of: ({ usage }) => usage.input_tokens },
  { name: "output", colour: "var(--series-2)", of: ({ usage }) => usage.output_tokens },
];

const COST: Series[] = [{ name: "priced turns", colour: "var(--series-1)", of: ({ cost_usd }) => cost_usd }];

export const Charts = (turns: { overview: Overview; slice: Slice }): ReactNode => (
  <div className="charts">
    <PeriodChart title="Turns" {...turns} series={outcomesOf("turns")} format={formatCompact} />
    <PeriodChart title="Tool calls" {...turns} series={outcomesOf("tool_calls")} format={formatCompact} />
    {turns.overview.cost_usd !== null && (
      <PeriodChart title="Cost" {...turns} series={COST} format={formatCost} fractions />
    )}
    <PeriodChart title="Tokens" {...turns} series={TOKENS} format={formatCompact} />
    <PeriodChart title="Turn latency" {...turns} series={LATENCY} format={formatDuration} lines />
  </div>
);
