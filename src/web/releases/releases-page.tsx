import type { ReactNode } from "react";
import type { ReleaseView } from "../../api/releases.ts";
import { useChosenAgents, useReleases } from "../api/queries.ts";
import { InBatches } from "../components/batches.tsx";
import { Card, Page } from "../components/layout.tsx";
import { NoTurns } from "../components/no-turns.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";
import { Propose } from "./propose.tsx";
import { ReleaseLink, StatusBadge, VerdictBadge } from "./release-parts.tsx";

const partsOf = ({ prompt, model, lessons_digest }: ReleaseView): string =>
  [prompt && "prompt", model && "model", lessons_digest && "lessons"].filter(Boolean).join(", ");

const Name = ({ id, note }: ReleaseView): ReactNode => (
  <>
    <ReleaseLink id={id} className="row-link cut">
      {note ?? id}
    </ReleaseLink>
    {note && <code className="muted">{id}</code>}
  </>
);

const COLUMNS: Column<ReleaseView>[] = [
  { header: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
  { header: "Release", kind: "fill", cell: (release) => <Name {...release} /> },
  { header: "Sets", cell: partsOf },
  { header: "Evidence", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  { header: "Decided by", cell: ({ decision }) => decision?.by ?? NONE },
  { header: "Proposed", kind: "number", cell: ({ created_at }) => <Time at={created_at} /> },
];

function AgentReleases({ agent }: { agent: string }): ReactNode {
  const releases = useReleases(agent);
  const active = releases.data?.items.find(({ status }) => status === "active");
  const none = <p className="card-body muted">No releases. This agent runs with its own prompt and model.</p>;
  return (
    <Card title={agent} actions={<Propose agent={agent} active={active} />} flush>
      <Loaded query={releases}>
        {({ items }) => (
          <InBatches items={items} size={25}>
            {(shown) => (
              <Table
                label={`Releases of ${agent}`}
                columns={COLUMNS}
                rows={shown}
                keyOf={({ id }) => id}
                empty={none}
              />
            )}
          </InBatches>
        )}
      </Loaded>
    </Card>
  );
}

export function ReleasesPage(): ReactNode {
  const agents = useChosenAgents();
  return (
    <Page title="Releases" lead="A new prompt or model reaches an agent only when a signed-in person approves it.">
      {agents?.length === 0 && <NoTurns title="No agents" />}
      <InBatches items={agents ?? []} size={10}>
        {(shown) => shown.map((agent) => <AgentReleases key={agent} agent={agent} />)}
      </InBatches>
    </Page>
  );
}
