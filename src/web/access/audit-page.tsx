import type { ReactNode } from "react";
import { asDisplayText } from "../../lib/text.ts";
import type { AuditRecord } from "../../model/audit.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { Card, Page } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Pager, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";

const TONES: Record<string, Tone> = {
  "release.approve": "ok",
  "release.reject": "failed",
  "release.rollback": "unknown",
  "release.propose": "info",
  "operator.sign_in_failed": "failed",
  "operator.recover": "failed",
};

function Details({ details }: AuditRecord): ReactNode {
  const given = Object.entries(details).filter(
    ([, value]) => value !== null && String(value) !== "" && asDisplayText(value) !== "{}",
  );
  return (
    <div className="audit-details">
      {given.map(([name, value]) => (
        <span key={name} className={name === "digest" ? "cut" : undefined}>
          <span className="muted">{name}</span> {Array.isArray(value) ? value.join(", ") : asDisplayText(value)}
        </span>
      ))}
    </div>
  );
}

function pageAbout(action: string): string | undefined {
  if (action === "release.verdict") return "cycles";
  if (action.startsWith("release.")) return "releases";
  return action.startsWith("lesson.") && action !== "lesson.remove" ? "lessons" : undefined;
}

function Subject({ action, subject }: AuditRecord): ReactNode {
  if (subject === null) return action === "release.rollback" ? "no release" : NONE;
  const page = pageAbout(action);
  if (!page) return <code>{subject}</code>;
  return (
    <PageLink className="mono" to={`/${page}/${encodeURIComponent(subject)}`}>
      {subject}
    </PageLink>
  );
}

const COLUMNS: Column<AuditRecord>[] = [
  { header: "When", cell: ({ at }) => <Time at={at} /> },
  { header: "Who", cell: ({ actor }) => actor },
  { header: "What", cell: ({ action }) => <Badge tone={TONES[action]}>{action}</Badge> },
  { header: "Agent", cell: ({ agent }) => agent ?? NONE },
  { header: "Subject", cell: (entry) => <Subject {...entry} /> },
  { header: "Details", kind: "fill", cell: (entry) => <Details {...entry} /> },
];

export function AuditPage(): ReactNode {
  const { agent, cursor } = useUrlState().params;
  const entries = useRoute("GET /v1/audit", { query: { agent, cursor } }, FOLLOWING);
  return (
    <Page title="Audit log" lead="Who did what, newest first. Entries can be neither changed nor removed.">
      <Loaded query={entries}>
        {({ items, next_cursor }) => (
          <>
            <Card flush>
              <Table
                label="Audit log"
                columns={COLUMNS}
                rows={items}
                keyOf={({ id }) => id}
                empty={<Empty title="No entries" />}
              />
            </Card>
            <Pager next={next_cursor} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
