import { type ReactNode, useEffect, useRef, useState } from "react";
import { useParams } from "react-router";
import type { TriedTurn, TurnChange } from "../../api/try-turn.ts";
import type { StepPage, TurnOutline } from "../../api/turns.ts";
import { api } from "../api/client.ts";
import { useLoopSettings, useProfile, useReleases, useRoute } from "../api/queries.ts";
import { Card, Page } from "../components/layout.tsx";
import { Message } from "../components/message.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { LongText, NotCaptured } from "../components/text.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { SettingsLink } from "./runner.tsx";
import { TryForm } from "./try-form.tsx";
import { SaveCandidate, TriedRun } from "./try-result.tsx";

interface Props {
  turn: TurnOutline;
  /** The first of its own tool calls. */
  calls: StepPage;
}

function Trial({ turn, calls, model }: Props & { model: string }): ReactNode {
  const [profile, releases] = [useProfile(turn.agent), useReleases(turn.agent)];
  const [last, setLast] = useState<{ tried: TriedTurn; number: number }>();
  const [isRunning, setRunning] = useState(false);
  // A replay that nobody will see should cost no more model calls.
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function replay(body: TurnChange): Promise<void> {
    running.current = new AbortController();
    const request = { params: { id: turn.id }, body, signal: running.current.signal };
    setRunning(true);
    const tried = await api.call("POST /v1/trajectories/:id/try", request).finally(() => setRunning(false));
    setLast({ tried, number: (last?.number ?? 0) + 1 });
  }
  const ownCalls = calls.items.filter((step) => step.role === "tool");
  const recorded = last?.tried.recorded ?? { run: { output: turn.output, model: turn.model, tool_calls: ownCalls } };
  const status = isRunning ? "Replaying…" : last && `Replay ${last.number} is done. Each may answer differently.`;
  return (
    <>
      <Card title="What to change">
        <Loaded query={profile}>
          {(known) => (
            <Loaded query={releases}>
              {({ items }) => {
                const ranWith = items.find(({ digest }) => digest === turn.release_digest)?.prompt ?? null;
                return <TryForm turn={turn} profile={known} ranWith={ranWith} model={model} onTry={replay} />;
              }}
            </Loaded>
          )}
        </Loaded>
      </Card>
      <Card title="Both runs" actions={<small role="status">{status}</small>}>
        <Message from="User" side="user">
          {turn.input === null ? <NotCaptured /> : <LongText text={turn.input} />}
        </Message>
        {!last && calls.next_cursor && (
          <p className="muted">
            The first {formatCount(ownCalls.length)} of {plural(calls.total, "recorded call")} are shown.
          </p>
        )}
        <div className="side-by-side">
          <TriedRun name="Recorded" side={recorded} />
          {last && !isRunning ? (
            <TriedRun name="Replayed" side={last.tried.replayed} />
          ) : (
            <p className="arm absent">{isRunning ? "The model is at work." : "Not replayed yet."}</p>
          )}
        </div>
      </Card>
      {last && !isRunning && <SaveCandidate tried={last.tried} />}
    </>
  );
}

function WithModel({ turn, calls }: Props): ReactNode {
  return (
    <Loaded query={useLoopSettings(turn.agent)}>
      {({ agent_model }) =>
        agent_model ? (
          <Trial turn={turn} calls={calls} model={agent_model.name} />
        ) : (
          <Notice>
            Replay needs the model that {turn.agent} runs on. Name it in the <SettingsLink agent={turn.agent} />.
          </Notice>
        )
      }
    </Loaded>
  );
}

export function TryPage(): ReactNode {
  const [{ id = "" }, { agent }] = [useParams(), useUrlState().params];
  const query = { turn: true, role: "tool", fold: "always" };
  const turn = useRoute("GET /v1/trajectories/:id/steps", { params: { id }, query }, { refetchOnWindowFocus: false });
  return (
    <Page
      title="Try this turn"
      parent={{ label: "The turn", to: withParams(`/trajectories/${encodeURIComponent(id)}`, { agent }) }}
      lead="Replay it, with its history, on another prompt or model. Recordings answer its calls, so no tool is run."
    >
      <Loaded query={turn}>{(page) => page.turn && <WithModel key={id} turn={page.turn} calls={page} />}</Loaded>
    </Page>
  );
}
