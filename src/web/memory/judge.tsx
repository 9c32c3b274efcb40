import type { ReactNode } from "react";
import type { DimensionReport } from "../../api/memory.ts";
import { useRoute } from "../api/queries.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { Estimated } from "../components/interval.tsx";
import { Card } from "../components/layout.tsx";
import { AgentLink } from "../components/links.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatCount, formatShare, NONE } from "../lib/format.ts";

const TONES: Record<DimensionReport["verdict"], Tone> = {
  predicts: "ok",
  contradicts: "failed",
  inconclusive: "unknown",
  too_little_data: "neutral",
};

const COLUMNS: Column<DimensionReport>[] = [
  { header: "Dimension", cell: ({ dimension }) => <b>{dimension}</b> },
  { header: "Judge", cell: ({ judge }) => judge ?? NONE },
  { header: "Finding", cell: ({ verdict }) => <Badge tone={TONES[verdict]}>{verdict.replaceAll("_", " ")}</Badge> },
  { header: "Turns", kind: "number", cell: ({ turns }) => formatCount(turns) },
  {
    header: "Agreement",
    kind: "number",
    cell: ({ agreement }) => (agreement === null ? NONE : formatShare(agreement, 1)),
  },
  {
    header: "Correlation, with its 95% interval",
    kind: "fill",
    cell: ({ correlation, verdict }) =>
      correlation ? <Estimated of={correlation} scale={[-1, 1]} tone={TONES[verdict]} /> : NONE,
  },
];

export function JudgeCard({ agent }: { agent: string }): ReactNode {
  const report = useRoute("GET /v1/agents/:agent/judge-report", { params: { agent } });
  const none = (
    <Empty title="No judge has scored a production turn">
      <p>
        Name a judge in the{" "}
        <AgentLink agent={agent} to="/settings/loop">
          loop settings
        </AgentLink>
        , and let it score production turns.
      </p>
    </Empty>
  );
  const note = report.data && <small>A finding takes {report.data.least_turns} turns that have both.</small>;
  return (
    <Card title="The judge against real feedback" actions={note} flush>
      <Loaded query={report}>
        {({ items }) => (
          <Table
            label="Judge dimensions"
            columns={COLUMNS}
            rows={items}
            keyOf={({ judge, dimension }) => JSON.stringify([judge, dimension])}
            empty={none}
          />
        )}
      </Loaded>
    </Card>
  );
}
