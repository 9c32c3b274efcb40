import { type ReactNode, useState } from "react";
import type { BodyOf } from "../../api/client.ts";
import type { TriedTurn } from "../../api/try-turn.ts";
import { api } from "../api/client.ts";
import { Badge } from "../components/badge.tsx";
import { Form, Input, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Notice } from "../components/states.tsx";
import { LongText } from "../components/text.tsx";
import { takeFocus } from "../lib/focus.ts";
import { formatScore } from "../lib/format.ts";
import { ContentDiff } from "../releases/content-diff.tsx";
import { RunView } from "./run-view.tsx";

type Side = TriedTurn["recorded"];

/** Without `score`, the run has not been checked yet. */
export function TriedRun({ name, side }: { name: string; side: Partial<Side> & Pick<Side, "run"> }): ReactNode {
  const { run, score, feedback } = side;
  return (
    <section className="arm stack" aria-label={name}>
      <div className="row">
        <h3>{name}</h3>
        {score !== undefined && <Badge>{score === null ? "no checks" : formatScore(score)}</Badge>}
        <small className="grow cut">{run.model}</small>
      </div>
      <RunView run={run} />
      {feedback && (
        <div>
          <span className="label">{run.outcome === "failed" ? "It failed" : "Checks"}</span>
          <LongText text={feedback} />
        </div>
      )}
    </section>
  );
}

/** Proposes what was replayed, whatever the form says by now. */
export function SaveCandidate({ tried: { agent, change } }: { tried: TriedTurn }): ReactNode {
  const [releaseId, setReleaseId] = useState<string>();
  async function save({ text }: Values): Promise<void> {
    const body = { ...change, note: text("note") } as BodyOf<"POST /v1/agents/:agent/releases">;
    setReleaseId((await api.call("POST /v1/agents/:agent/releases", { params: { agent }, body })).id);
  }
  if (!change.prompt && !change.model) return null;
  return (
    <Card title="The change that was replayed">
      <ContentDiff agent={agent} from={null} to={change} />
      {releaseId ? (
        <Notice tone="ok">
          Saved.{" "}
          <PageLink ref={takeFocus} to={`/releases/${releaseId}`}>
            Open the candidate
          </PageLink>{" "}
          to measure it on the holdout.
        </Notice>
      ) : (
        <Form submit="Save as candidate" action={save}>
          <Input
            label="Note"
            name="note"
            defaultValue="Tried on a recorded turn"
            hint="Why it is proposed. Nothing changes until it is approved."
          />
        </Form>
      )}
    </Card>
  );
}
