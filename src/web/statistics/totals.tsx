import type { ReactNode } from "react";
import type { Overview } from "../../api/statistics.ts";
import { OutcomeBreakdown } from "../components/outcomes.tsx";
import { formatCompact, formatCount, formatLatency, totalOf } from "../lib/format.ts";
import { carriedRange } from "../lib/time.ts";
import { type Params, useUrlState, withParams } from "../lib/url.ts";

const Total = ({ name, value, children }: { name: string; value: string; children: ReactNode }): ReactNode => (
  <section className="card total">
    <h2>{name}</h2>
    <strong>{value}</strong>
    {children}
  </section>
);

const Lines = ({ of }: { of: Record<string, string> }): ReactNode => (
  <div className="breakdown">
    {Object.entries(of).map(([name, value]) => (
      <div key={name} className="figure-line">
        <span className="grow">{name}</span>
        <b>{value}</b>
      </div>
    ))}
  </div>
);

export function Totals({ overview: { turns, tool_calls, latency_ms, usage } }: { overview: Overview }): ReactNode {
  const { params } = useUrlState();
  const listOf = (filter: Params): string =>
    withParams("/trajectories", { agent: params.agent, ...carriedRange(params, "7d"), ...filter });
  const { input_tokens: input, output_tokens: output } = usage;
  const tokens = input === null && output === null ? null : (input ?? 0) + (output ?? 0);
  const exactly = (count: number | null): string => (count === null ? "not captured" : formatCount(count));
  return (
    <div className="totals">
      <Total name="Turns" value={formatCount(totalOf(turns))}>
        <OutcomeBreakdown counts={turns} linkTo={(outcome) => listOf({ outcome })} />
      </Total>
      <Total name="Tool calls" value={formatCount(totalOf(tool_calls))}>
        <OutcomeBreakdown counts={tool_calls} linkTo={(tool_outcome) => listOf({ tool_outcome })} />
      </Total>
      <Total name="Median turn" value={formatLatency(latency_ms?.p50)}>
        <Lines of={{ mean: formatLatency(latency_ms?.mean), "95th percentile": formatLatency(latency_ms?.p95) }} />
      </Total>
      <Total name="Tokens" value={formatCompact(tokens)}>
        <Lines of={{ input: exactly(input), output: exactly(output) }} />
      </Total>
    </div>
  );
}
