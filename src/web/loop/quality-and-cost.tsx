import type { ReactNode } from "react";
import { CartesianGrid, ErrorBar, LabelList, ReferenceLine, Scatter, ScatterChart, XAxis, YAxis } from "recharts";
import { formatRating } from "../../api/tournament-text.ts";
import type { Standing } from "../../api/tournaments.ts";
import { formatCost } from "../../lib/money.ts";
import { Card } from "../components/layout.tsx";
import { AXIS } from "../lib/chart.ts";

const COLOURS = { neutral: "var(--muted)", info: "var(--series-1)", ok: "var(--ok)" };

export interface Ranked extends Standing {
  rank: number;
  tone: keyof typeof COLOURS;
}

interface Point extends Pick<Ranked, "tone"> {
  label: string;
  cost: number;
  rating: number;
  reach: number;
}

const TITLE = { fill: "var(--muted)", fontSize: 12 };

function pointOf({ id, rank, tone, rating, cost_usd }: Ranked): Point | [] {
  if (!rating || cost_usd === null) return [];
  const label = `${rank}${id === null ? " baseline" : tone === "ok" ? " winner" : ""}`;
  return { label, tone, cost: cost_usd, rating: rating.mean, reach: rating.high - rating.mean };
}

/** Points that would hide each other's labels share one. */
function withSharedLabels(points: Point[]): Point[] {
  const dearest = Math.max(...points.map(({ cost }) => cost));
  const height = Math.max(...points.map(({ rating, reach }) => Math.abs(rating) + reach));
  const firstNear = ({ cost, rating }: Point): Point | undefined =>
    points.find(
      (other) => Math.abs(other.cost - cost) <= dearest / 50 && Math.abs(other.rating - rating) <= height / 12,
    );
  const near = Map.groupBy(points, firstNear);
  // A plain space would let the label wrap.
  const labelOf = (point: Point): string =>
    (near.get(point) ?? [])
      .map(({ label }) => label)
      .join(", ")
      .replaceAll(" ", "\u00a0");
  return points.map((point) => ({ ...point, label: labelOf(point) }));
}

const Plot = ({ points }: { points: Point[] }): ReactNode => (
  <ScatterChart
    responsive
    className="chart still tall"
    role="img"
    aria-label="Rating against the cost of a run. The standings give the same figures"
    accessibilityLayer={false}
    margin={{ top: 20, right: 24, bottom: 24, left: 8 }}
  >
    <CartesianGrid stroke="var(--line)" />
    <XAxis
      {...AXIS}
      type="number"
      dataKey="cost"
      tickFormatter={formatCost}
      padding={{ right: 90 }}
      label={{ ...TITLE, value: "Cost of a run", position: "bottom" }}
    />
    <YAxis
      {...AXIS}
      type="number"
      dataKey="rating"
      domain={["auto", "auto"]}
      tickFormatter={formatRating}
      label={{ ...TITLE, value: "Rating", angle: -90, position: "insideLeft" }}
    />
    <ReferenceLine y={0} stroke="var(--muted)" strokeDasharray="3 3" />
    {Object.entries(COLOURS).map(([tone, colour]) => (
      <Scatter key={tone} data={points.filter((point) => point.tone === tone)} fill={colour} isAnimationActive={false}>
        <ErrorBar dataKey="reach" direction="y" stroke={colour} strokeWidth={1} width={3} isAnimationActive={false} />
        <LabelList dataKey="label" position="right" dy={-8} fill="var(--text)" fontSize={12} />
      </Scatter>
    ))}
  </ScatterChart>
);

export function QualityAndCost({ rows }: { rows: Ranked[] }): ReactNode {
  const points = withSharedLabels(rows.flatMap(pointOf));
  const unpriced = rows.filter(({ rating, cost_usd }) => rating && cost_usd === null).map(({ rank }) => rank);
  if (points.length + unpriced.length === 0) return null;
  return (
    <Card title="Quality against cost" actions={<small>Numbered by rank. Up and to the left is better.</small>} flush>
      {points.length > 0 && <Plot points={points} />}
      {unpriced.length > 0 && (
        <p className="card-body muted">
          Not shown, for want of a price or a token count: {unpriced.join(", ")}. The loop's settings take prices.
        </p>
      )}
    </Card>
  );
}
