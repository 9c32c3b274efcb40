import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Figures, Sort } from "../../api/slices.ts";
import { Cost, Unpriced } from "../components/cost.tsx";
import type { Column } from "../components/table.tsx";
import { formatCompact, formatCount, formatLatency, formatScore, formatShare } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

const Figure = ({ to, children }: { to: string; children: ReactNode }): ReactNode => (
  <Link className="quiet" to={to}>
    {children}
  </Link>
);

function Part({ count, of, to }: { count: number; of: number; to: string }): ReactNode {
  if (count === 0) return <span className="muted">0</span>;
  return (
    <>
      <Figure to={to}>{formatCount(count)}</Figure>
      <small className="under">{formatShare(count, of)}</small>
    </>
  );
}

type Cell = (figures: Figures, slice: Slice) => ReactNode;

const whole =
  (format: (figures: Figures) => string): Cell =>
  (figures, slice) => <Figure to={slice.turns()}>{format(figures)}</Figure>;

const ended =
  (outcome: "failed" | "unknown"): Cell =>
  (figures, slice) => <Part count={figures[outcome]} of={figures.turns} to={slice.turns({ outcome })} />;

const FIGURES = {
  turns: ["Turns", whole(({ turns }) => formatCount(turns))],
  cost_usd: [
    "Cost",
    ({ cost_usd, unpriced_turns }, slice) => (
      <>
        <Figure to={slice.turns()}>
          <Cost usd={cost_usd} />
        </Figure>
        {cost_usd !== null && <Unpriced turns={unpriced_turns} of={slice} />}
      </>
    ),
  ],
  failed: ["Failed", ended("failed")],
  unknown: ["Unknown", ended("unknown")],
  turns_with_findings: [
    "Findings",
    ({ turns_with_findings: count, turns }, slice) => (
      <Part count={count} of={turns} to={slice.turns({ finding: slice.query.finding ?? "any" })} />
    ),
  ],
  tool_calls: ["Tool calls", whole(({ tool_calls }) => formatCount(tool_calls))],
  failed_tool_calls: [
    "Failed calls",
    ({ failed_tool_calls: count, tool_calls }, slice) => (
      <Part count={count} of={tool_calls} to={slice.turns({ tool_outcome: "failed" })} />
    ),
  ],
  mean_reward: ["Reward", whole(({ mean_reward }) => formatScore(mean_reward))],
  input_tokens: ["Tokens in", whole(({ input_tokens }) => formatCompact(input_tokens))],
  output_tokens: ["Tokens out", whole(({ output_tokens }) => formatCompact(output_tokens))],
  p50_ms: ["Median", whole(({ p50_ms }) => formatLatency(p50_ms))],
  p95_ms: ["p95", whole(({ p95_ms }) => formatLatency(p95_ms))],
} satisfies Partial<Record<Sort, [header: string, cell: Cell]>>;
export type FigureName = keyof typeof FIGURES;

/** Columns in which each number leads to the turns behind it. */
export function figureColumns<Row extends Figures>(
  sliceOf: (row: Row) => Slice,
  names = Object.keys(FIGURES) as FigureName[],
): Column<Row>[] {
  return names.map((sort) => {
    const [header, cell] = FIGURES[sort];
    return { header, sort, kind: "number", cell: (row) => cell(row, sliceOf(row)) };
  });
}
