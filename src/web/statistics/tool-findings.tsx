import type { ReactNode } from "react";
import { Link } from "react-router";
import type { ToolStatistics } from "../../api/statistics.ts";
import { InBatches } from "../components/batches.tsx";
import { PageLink } from "../components/links.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { AddRule } from "../rules/add-rule.tsx";

const KINDS_AT_ONCE = 10;

export type TurnsLink = (tool: ToolStatistics, filter?: Record<string, string>) => string;

function Kind({ kind, count, examples = [], to }: ToolStatistics["errors"][number] & { to: string }): ReactNode {
  return (
    <>
      <Link className="error-kind" title={kind} to={to}>
        <b>{formatCount(count)}</b> <span className="cut">{kind}</span>
      </Link>
      {examples.map(({ trajectory_id, message }) => (
        <PageLink
          key={message}
          className="error-example"
          title={message ?? undefined}
          to={`/trajectories/${trajectory_id}`}
        >
          {message ?? "A turn with this error"}
        </PageLink>
      ))}
    </>
  );
}

/** A tool's errors by kind, and the offer of a rule for the calls that nothing has settled. */
export function Findings({ tool, turnsOf }: { tool: ToolStatistics; turnsOf: TurnsLink }): ReactNode {
  const { agent } = useUrlState().params;
  return (
    <div className="findings">
      <InBatches items={tool.errors} size={KINDS_AT_ONCE}>
        {(shown) =>
          shown.map((error) => <Kind key={error.kind} {...error} to={turnsOf(tool, { error_kind: error.kind })} />)
        }
      </InBatches>
      {tool.unknown > 0 && (
        <div className="row">
          <span className="toned tone-unknown">
            {tool.unknown > tool.calls / 2 ? "Mostly unknown" : plural(tool.unknown, "unknown call")}
          </span>
          <AddRule label="Say what success is" className="small" tool={tool.name} agent={agent} />
        </div>
      )}
    </div>
  );
}
