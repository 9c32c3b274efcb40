import type { ReactNode } from "react";
import { describeFate, formatRating } from "../../api/tournament-text.ts";
import type { Standing, Tournament } from "../../api/tournaments.ts";
import { formatCost } from "../../lib/money.ts";
import { truncate } from "../../lib/text.ts";
import { useReleases } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Estimated } from "../components/interval.tsx";
import { Card } from "../components/layout.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatCount, formatScore, NONE, sentence } from "../lib/format.ts";
import { ReleaseLink } from "../releases/release-parts.tsx";
import { QualityAndCost, type Ranked } from "./quality-and-cost.tsx";

const toneOf = ({ id, dropped }: Standing, { winner }: Tournament): Ranked["tone"] =>
  id === null || dropped ? "neutral" : id === winner ? "ok" : "info";

export function Standings({ agent, tournament }: { agent: string; tournament: Tournament }): ReactNode {
  const notes = new Map(useReleases(agent).data?.items.map(({ id, note }) => [id, note]));
  const rows = tournament.standings.map((one, index) => ({ ...one, rank: index + 1, tone: toneOf(one, tournament) }));
  const ends = rows.flatMap(({ rating }) => (rating ? [rating.low, rating.high] : []));
  const scale: [number, number] = [Math.min(-1, ...ends), Math.max(1, ...ends)];
  const columns: Column<Ranked>[] = [
    { header: "Rank", cell: ({ rank }) => <b>{rank}</b> },
    {
      header: "Candidate",
      kind: "prose",
      cell: (row) => (
        <>
          {row.id === null ? (
            "The baseline"
          ) : (
            <ReleaseLink id={row.id} className="">
              {truncate(notes.get(row.id) ?? row.id, 70)}
            </ReleaseLink>
          )}{" "}
          {row.tone === "ok" && <Badge tone="ok">winner</Badge>}
          {row.dropped && <div className="muted">{sentence(describeFate(row, tournament))}</div>}
        </>
      ),
    },
    { header: "Model", cell: ({ model }) => (model ? truncate(model, 30) : NONE) },
    {
      header: "Rating",
      cell: ({ rating, tone }) =>
        rating ? <Estimated of={rating} scale={scale} tone={tone} format={formatRating} /> : NONE,
    },
    { header: "Score", kind: "number", cell: ({ score }) => formatScore(score?.mean) },
    { header: "Samples", kind: "number", cell: ({ score }) => formatCount(score?.n ?? 0) },
    { header: "Cost a run", kind: "number", cell: ({ score, cost_usd }) => (score ? formatCost(cost_usd) : NONE) },
  ];
  const about = <small>On the validation tasks. Ratings are Elo points above the baseline, with 95% intervals.</small>;
  return (
    <>
      <Card title="Standings" actions={about} flush>
        <Table label="Standings" columns={columns} rows={rows} keyOf={({ id }) => id ?? ""} />
      </Card>
      <QualityAndCost rows={rows} />
    </>
  );
}
