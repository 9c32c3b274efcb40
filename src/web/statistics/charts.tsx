import type { ReactNode } from "react";
import type { Overview } from "../../api/statistics.ts";
import { formatDuration } from "../../lib/durations.ts";
import { OUTCOMES } from "../../model/outcome.ts";
import { formatCompact } from "../lib/format.ts";
import { PeriodChart, type Series } from "./period-chart.tsx";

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

export const Charts = ({ overview }: { overview: Overview }): ReactNode => (
  <div className="charts">
    <PeriodChart title="Turns" overview={overview} series={outcomesOf("turns")} format={formatCompact} />
    <PeriodChart title="Tool calls" overview={overview} series={outcomesOf("tool_calls")} format={formatCompact} />
    <PeriodChart title="Turn latency" overview={overview} series={LATENCY} format={formatDuration} lines />
    <PeriodChart title="Tokens" overview={overview} series={TOKENS} format={formatCompact} />
  </div>
);
