import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { AgentStatus } from "../../api/status.ts";
import { agentStatusQuery, useChosenAgents } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { InBatches } from "../components/batches.tsx";
import { Card } from "../components/layout.tsx";
import { OutcomeTally } from "../components/outcomes.tsx";
import { Failure } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { ReleaseLink } from "../releases/release-parts.tsx";

function Statuses({ agents }: { agents: string[] }): ReactNode {
  const { linkWith } = useUrlState();
  const statuses = useQueries({ queries: agents.map(agentStatusQuery) });
  const columns: Column<AgentStatus>[] = [
    {
      header: "Agent",
      kind: "fill",
      cell: ({ agent }) => (
        <Link className="row-link" to={linkWith({ agent })}>
          {agent}
        </Link>
      ),
    },
    { header: "Turns, all time", cell: ({ turns }) => <OutcomeTally counts={turns} /> },
    { header: "Tool calls, all time", cell: ({ tool_calls }) => <OutcomeTally counts={tool_calls} /> },
    { header: "Last heard", cell: ({ last_span_at }) => (last_span_at ? <Time at={last_span_at} /> : "never") },
    {
      header: "Active release",
      cell: ({ active, activation }) =>
        active ? (
          <span className="inline">
            <ReleaseLink id={active.id} />
            {activation?.rollback_advice && <Badge tone="failed">outcomes fell</Badge>}
          </span>
        ) : (
          NONE
        ),
    },
    {
      header: "Candidates",
      cell: ({ agent, candidates: { length } }) =>
        length === 0 ? (
          NONE
        ) : (
          <Link to={withParams("/releases", { agent })}>
            <Badge tone="info">{length} waiting</Badge>
          </Link>
        ),
    },
  ];
  return (
    <>
      <Failure error={statuses.find(({ error }) => error)?.error ?? null} />
      <Table
        label="Agents"
        columns={columns}
        rows={statuses.flatMap(({ data }) => data ?? [])}
        keyOf={({ agent }) => agent}
      />
    </>
  );
}

export function Agents(): ReactNode {
  const agents = useChosenAgents();
  if (!agents?.length) return null;
  return (
    <Card title="Agents" flush>
      <InBatches items={agents} size={10}>
        {(shown) => <Statuses agents={shown} />}
      </InBatches>
    </Card>
  );
}
