import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Overview } from "../../api/statistics.ts";
import { formatCost } from "../../lib/money.ts";
import { May } from "../components/access.tsx";
import { Unpriced } from "../components/cost.tsx";
import { PageLink } from "../components/links.tsx";
import { OutcomeBreakdown } from "../components/outcomes.tsx";
import { formatCompact, formatCount, formatLatency, totalOf } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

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

interface Props {
  overview: Overview;
  slice: Slice;
}

function TotalCost({ overview: { turns, cost_usd, unpriced_turns }, slice }: Props): ReactNode {
  const each = cost_usd === null ? null : cost_usd / (totalOf(turns) - unpriced_turns);
  return (
    <Total name="Cost" value={formatCost(cost_usd)}>
      <div className="breakdown">
        {each !== null && <Lines of={{ [unpriced_turns > 0 ? "per priced turn" : "per turn"]: formatCost(each) }} />}
        {unpriced_turns > 0 && (
          <div className="figure-line links">
            <Unpriced turns={unpriced_turns} of={slice} />
            <May call="PUT /v1/prices">
              <PageLink to="/settings/prices">Set prices</PageLink>
            </May>
          </div>
        )}
        <div className="figure-line links">
          {!slice.query.user_id && <Link to={slice.linkTo("/users")}>By user</Link>}
          <Link to={slice.linkTo("/breakdown", { by: "model", sort: "cost_usd" })}>By model</Link>
        </div>
      </div>
    </Total>
  );
}

export function Totals({ overview, slice }: Props): ReactNode {
  const { turns, tool_calls, latency_ms, usage } = overview;
  const { input_tokens: input, output_tokens: output } = usage;
  const tokens = input === null && output === null ? null : (input ?? 0) + (output ?? 0);
  const exactly = (count: number | null): string => (count === null ? "not captured" : formatCount(count));
  return (
    <div className="totals">
      <Total name="Turns" value={formatCount(totalOf(turns))}>
        <OutcomeBreakdown counts={turns} linkTo={(outcome) => slice.turns({ outcome })} />
      </Total>
      <Total name="Tool calls" value={formatCount(totalOf(tool_calls))}>
        <OutcomeBreakdown counts={tool_calls} linkTo={(tool_outcome) => slice.turns({ tool_outcome })} />
      </Total>
      <TotalCost overview={overview} slice={slice} />
      <Total name="Median turn" value={formatLatency(latency_ms?.p50)}>
        <Lines of={{ mean: formatLatency(latency_ms?.mean), "95th percentile": formatLatency(latency_ms?.p95) }} />
      </Total>
      <Total name="Tokens" value={formatCompact(tokens)}>
        <Lines of={{ input: exactly(input), output: exactly(output) }} />
      </Total>
    </div>
  );
}
