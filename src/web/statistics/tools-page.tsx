import type { ReactNode } from "react";
import { Link } from "react-router";
import type { ToolStatistics } from "../../api/statistics.ts";
import { OUTCOMES } from "../../model/outcome.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { InBatches } from "../components/batches.tsx";
import { CsvLink } from "../components/csv-link.tsx";
import { Card, Page } from "../components/layout.tsx";
import { NoTurns } from "../components/no-turns.tsx";
import { OutcomeBar } from "../components/outcomes.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { formatCount, formatLatency, sentence } from "../lib/format.ts";
import { useAgentSlice } from "../lib/slice.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { Findings, type TurnsLink } from "./tool-findings.tsx";

const columnsWith = (turnsOf: TurnsLink): Column<ToolStatistics>[] => [
  {
    header: "Tool",
    cell: (tool) => (
      <Link className="quiet tool-name cut" title={tool.name} to={turnsOf(tool)}>
        {tool.name}
      </Link>
    ),
  },
  { header: "Outcomes", cell: (tool) => <OutcomeBar counts={tool} /> },
  ...OUTCOMES.map(
    (outcome): Column<ToolStatistics> => ({
      header: sentence(outcome),
      kind: "number",
      cell: (tool) =>
        tool[outcome] === 0 ? (
          <span className="muted">0</span>
        ) : (
          <Link
            className={`quiet toned tone-${outcome}`}
            title={`Turns with such a call of ${tool.name}`}
            to={turnsOf(tool, { tool_outcome: outcome })}
          >
            {formatCount(tool[outcome])}
          </Link>
        ),
    }),
  ),
  { header: "Median", kind: "number", cell: ({ latency_ms }) => formatLatency(latency_ms?.p50) },
  { header: "p95", kind: "number", cell: ({ latency_ms }) => formatLatency(latency_ms?.p95) },
  { header: "Errors by kind", kind: "fill", cell: (tool) => <Findings tool={tool} turnsOf={turnsOf} /> },
];

export function ToolsPage(): ReactNode {
  const [{ params }, slice] = [useUrlState(), useAgentSlice("7d")];
  const tools = useRoute("GET /v1/stats/tools", { query: { ...slice.query, cursor: params.cursor } }, FOLLOWING);
  const columns = columnsWith(({ name }, filter) => slice.turns({ tool: name, ...filter }));
  return (
    <Page
      title="Tools"
      lead="Most failures first. Each count and each error leads to its turns."
      actions={
        <>
          <TimeRange usual="7d" />
          <CsvLink route="GET /v1/stats/tools" query={slice.query} />
        </>
      }
    >
      <Loaded query={tools}>
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <NoTurns title="No tool calls in this time" />
          ) : (
            <Card flush>
              <InBatches items={items} size={100}>
                {(shown) => <Table label="Tools" columns={columns} rows={shown} keyOf={({ name }) => name} />}
              </InBatches>
              {next_cursor && (
                <Link className="button more" to={withParams("/tools", { ...params, cursor: next_cursor })}>
                  Tools with fewer failures
                </Link>
              )}
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
