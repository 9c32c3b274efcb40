import type { ReactNode } from "react";
import type { CellResult } from "../../api/campaigns.ts";
import type { RunToolCall } from "../../api/rollouts.ts";
import { truncate } from "../../lib/text.ts";
import { Badge } from "../components/badge.tsx";
import { InBatches } from "../components/batches.tsx";
import { TurnLink } from "../components/links.tsx";
import { OutcomeIcon } from "../components/outcomes.tsx";
import { Notice } from "../components/states.tsx";
import { LongText } from "../components/text.tsx";
import { asDisplayText, formatDimensions, formatScore, sentence } from "../lib/format.ts";

const GIST_LENGTH = 300;

function ToolCalls({ calls }: { calls: RunToolCall[] | null | undefined }): ReactNode {
  if (!calls?.length)
    return <p className="absent">{calls ? "No tool was called." : "Tool calls were not observed."}</p>;
  return (
    <InBatches items={calls.map((call, number) => ({ ...call, number }))} size={20}>
      {(shown) => (
        <ol className="arm-calls">
          {shown.map(({ number, name, outcome, arguments: given, error }) => {
            const gist = truncate(error ?? asDisplayText(given ?? ""), GIST_LENGTH);
            return (
              <li key={number}>
                <OutcomeIcon outcome={outcome} /> <span className="tool-name cut">{name}</span>
                <span className="grow cut muted" title={gist}>
                  {gist}
                </span>
              </li>
            );
          })}
        </ol>
      )}
    </InBatches>
  );
}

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
      {run && (
        <>
          <ToolCalls calls={run.tool_calls} />
          <p className="as-typed">
            {run.output ? <LongText text={run.output} /> : <span className="absent">no answer</span>}
          </p>
        </>
      )}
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
