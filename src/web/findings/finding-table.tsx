import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Finding } from "../../api/findings.ts";
import { Cost, Unpriced } from "../components/cost.tsx";
import { toneOfFinding } from "../components/finding-badges.tsx";
import { PageLink } from "../components/links.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { formatCount } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

function Trend({ turns }: { turns: number[] }): ReactNode {
  const most = Math.max(1, ...turns);
  const bars = turns.map((count, at) => `M${at} 1h.8v${-count / most}h-.8z`).join("");
  const later = turns.slice(Math.floor(turns.length / 2)).reduce((sum, count) => sum + count, 0);
  const label = `${formatCount(later)} of its turns are in the later half of this time`;
  return (
    <svg className="trend" viewBox={`0 0 ${turns.length} 1`} preserveAspectRatio="none" role="img">
      <title>{label}</title>
      <path d={bars} />
    </svg>
  );
}

const Examples = ({ example_ids }: Finding): ReactNode => (
  <span className="inline">
    {example_ids.map((id, at) => (
      <PageLink key={id} className="button small" aria-label={`Example ${at + 1}`} to={`/trajectories/${id}`}>
        {at + 1}
      </PageLink>
    ))}
  </span>
);

export function FindingTable({ findings, slice }: { findings: Finding[]; slice: Slice }): ReactNode {
  const turnsOf = ({ id, agent }: Finding): Slice => slice.narrowed({ agent, finding: id });
  const columns: Column<Finding>[] = [
    {
      header: "Finding",
      kind: "fill",
      cell: ({ id, type, agent, title, last_at }) => (
        <span className="finding">
          <TriangleAlert className={`toned tone-${toneOfFinding(type)}`} />
          <span className="grow">
            <Link className="row-link cut" title={title} to={slice.linkTo(`/findings/${id}`, { agent })}>
              {title}
            </Link>
            <small className="cut">
              {agent}, last on <Time at={last_at} />
            </small>
          </span>
        </span>
      ),
    },
    { header: "Trend", cell: ({ trend }) => <Trend turns={trend} /> },
    {
      header: "Turns",
      kind: "number",
      cell: (finding) => <Link to={turnsOf(finding).turns()}>{formatCount(finding.turns)}</Link>,
    },
    {
      header: "Conversations",
      kind: "number",
      cell: (finding) => (
        <Link to={turnsOf(finding).linkTo("/conversations")}>{formatCount(finding.conversations)}</Link>
      ),
    },
    {
      header: "Wasted cost",
      kind: "number",
      cell: (finding) => (
        <>
          <Cost usd={finding.wasted_cost_usd} />
          <Unpriced turns={finding.unpriced_turns} of={turnsOf(finding)} />
        </>
      ),
    },
    { header: "Examples", cell: (finding) => <Examples {...finding} /> },
  ];
  return <Table label="Findings" columns={columns} rows={findings} keyOf={({ id, agent }) => `${id} ${agent}`} />;
}
