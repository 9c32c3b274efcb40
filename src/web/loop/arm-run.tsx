import type { ReactNode } from "react";
import type { CellResult } from "../../api/campaigns.ts";
import { Badge } from "../components/badge.tsx";
import { TurnLink } from "../components/links.tsx";
import { Notice } from "../components/states.tsx";
import { LongText } from "../components/text.tsx";
import { formatDimensions, formatScore, sentence } from "../lib/format.ts";
import { RunView } from "./run-view.tsx";

/** What one arm did with a task, and what the judges made of it. */
export function ArmRun({ name, cell }: { name: string; cell: CellResult }): ReactNode {
  const { status, score, reason, run, judgements } = cell;
  return (
    <div className="arm stack">
      <div className="row">
        <h3>{name}</h3>
        {score === null ? <Badge tone="unknown">{status}</Badge> : <Badge>{formatScore(score)}</Badge>}
        <span className="grow" />
        {run?.trajectory_id && <TurnLink id={run.trajectory_id}>The whole turn</TurnLink>}
      </div>
      {reason && <Notice tone={status === "scored" ? "failed" : "unknown"}>{sentence(reason)}</Notice>}
      {run && <RunView run={run} />}
      {judgements.map(({ judge, dimensions, feedback }) => (
        <div key={judge}>
          <span className="label">
            {sentence(judge)}: {formatDimensions(dimensions)}
          </span>
          <LongText text={feedback} />
        </div>
      ))}
    </div>
  );
}
