import type { ReactNode } from "react";
import { CartesianGrid, Legend, Line, LineChart, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { Round } from "../../api/trainings.ts";
import { Card } from "../components/layout.tsx";
import { AXIS } from "../lib/chart.ts";

const LINES = { sft: ["Demonstrations", "var(--series-1)"], dpo: ["Preferences", "var(--series-2)"] };

interface Point {
  step: number;
  sft?: number;
  dpo?: number;
}

/** Steps are counted on through the rounds. An empty point parts each round's line from the next. */
function pointsOf(rounds: Round[]): { points: Point[]; starts: number[] } {
  const [points, starts]: [Point[], number[]] = [[], []];
  for (const { losses } of rounds.filter((round) => round.losses.length > 0)) {
    starts.push(points.at(-1)?.step ?? 0);
    points.push({ step: starts.at(-1) ?? 0 });
    for (const [method, all] of Map.groupBy(losses, ({ method }) => method)) {
      const before = points.at(-1)?.step ?? 0;
      points.push(...all.map(({ step, loss }) => ({ step: before + step, [method]: Number(loss.toPrecision(3)) })));
    }
  }
  return { points, starts };
}

export function LossChart({ rounds }: { rounds: Round[] }): ReactNode {
  const { points, starts } = pointsOf(rounds);
  if (points.length === 0) return null;
  const lines = Object.entries(LINES).filter(([method]) => points.some((point) => method in point));
  return (
    <Card title="Loss" actions={<small>By step. Only the gates show whether the model is better.</small>} flush>
      <LineChart
        responsive
        className="chart tall"
        role="img"
        aria-label="The loss at each step. The table of rounds gives its first and last value"
        accessibilityLayer={false}
        data={points}
        margin={{ top: 20, right: 24, bottom: 8, left: 0 }}
      >
        <CartesianGrid stroke="var(--line)" vertical={false} />
        <XAxis {...AXIS} type="number" dataKey="step" domain={[0, "dataMax"]} allowDecimals={false} />
        <YAxis {...AXIS} />
        <Tooltip labelFormatter={(step) => `Step ${step}`} contentStyle={{ background: "var(--surface)" }} />
        {lines.length > 1 && <Legend />}
        {starts.map((step, at) => (
          <ReferenceLine
            key={step}
            x={step}
            stroke="var(--line)"
            label={{ value: `Round ${at + 1}`, position: "insideTopLeft", fill: "var(--muted)", fontSize: 12 }}
          />
        ))}
        {lines.map(([method, [name, stroke]]) => (
          <Line key={method} dataKey={method} name={name} stroke={stroke} dot={{ r: 1.5 }} isAnimationActive={false} />
        ))}
      </LineChart>
    </Card>
  );
}
