import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { Usage } from "../../api/usage.ts";
import type { Measure } from "../../model/usage.ts";
import { Card } from "../components/layout.tsx";
import { AXIS } from "../lib/chart.ts";
import { formatCount } from "../lib/format.ts";
import { formatAmount, titleOf } from "./amounts.ts";
import type { Month } from "./month.ts";

export function UsageChart({ usage, measure, month }: { usage: Usage; measure: Measure; month: Month }): ReactNode {
  const used = new Map(usage.days.map((day) => [day.day, day[measure]]));
  const [title, quota] = [titleOf(measure), usage.quota[measure]];
  const format = (amount: number): string => formatAmount(measure, amount);
  const details = ({ label }: { label?: unknown }): ReactNode => (
    <div className="chart-details">
      <b>{String(label)}</b> {formatCount(used.get(String(label)) ?? 0)}
    </div>
  );
  return (
    <Card title={title} actions={<span className="legend">{format(usage[measure])} in the month</span>} flush>
      <BarChart
        responsive
        className="chart still"
        aria-label={`${title} on each day`}
        data={month.days.map((day) => ({ day, amount: used.get(day) ?? 0 }))}
        margin={{ top: 16, right: 18, bottom: 4, left: 4 }}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="day" {...AXIS} tickFormatter={(day: string) => String(Number(day.slice(-2)))} minTickGap={12} />
        <YAxis {...AXIS} width={62} allowDecimals={false} tickFormatter={format} />
        <Tooltip content={details} isAnimationActive={false} cursor={{ fill: "var(--line)" }} />
        <Bar dataKey="amount" fill="var(--series-1)" isAnimationActive={false} />
        {quota !== null && <ReferenceLine y={quota} stroke="var(--failed)" strokeDasharray="3 3" />}
      </BarChart>
    </Card>
  );
}
