import { type ReactNode, useMemo, useState } from "react";
import { useLocation, useParams } from "react-router";
import { stepsOf } from "../../api/turn-steps.ts";
import type { Trajectory, TurnDetail } from "../../api/turns.ts";
import { EVIDENCE } from "../../model/outcome.ts";
import { useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Filter, SearchBox } from "../components/filters.tsx";
import { Page, Tabs } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { OutcomeBadge } from "../components/outcomes.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { TurnFeedback } from "../feedback/turn-feedback.tsx";
import { plural, sentence } from "../lib/format.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { TurnRecalls } from "../memory/turn-recalls.tsx";
import { EraseTurn } from "../privacy/erase-turn.tsx";
import { MakeTask } from "../tasks/make-task.tsx";
import { Conversation } from "./conversation.tsx";
import { SpanViews } from "./span-views.tsx";
import { pollWhileIncomplete } from "./steps.ts";
import { TraceLinks } from "./trace-links.tsx";
import { OtherTurns, TurnFacts } from "./turn-facts.tsx";

const VIEWS = { Conversation: undefined, Waterfall: "waterfall", "Raw spans": "raw" };

function Verdict({ turn }: { turn: Trajectory }): ReactNode {
  return (
    <div className="row">
      <OutcomeBadge outcome={turn.outcome} /> {sentence(EVIDENCE[turn.evidence])}.
      {(["failed", "unknown"] as const).map((outcome) => {
        const { length } = turn.tool_calls.filter((call) => call.outcome === outcome);
        return (
          length > 0 && (
            <Badge key={outcome} tone={outcome}>
              {plural(length, `${outcome} tool call`)}
            </Badge>
          )
        );
      })}
    </div>
  );
}

const Actions = ({ turn }: { turn: Trajectory }): ReactNode => (
  <>
    <MakeTask turn={turn} />
    <PageLink className="button" to={`/trajectories/${encodeURIComponent(turn.id)}/try`}>
      Try this turn
    </PageLink>
    <TraceLinks traceId={turn.trace_id} />
  </>
);

function Turn({ turn, list }: { turn: TurnDetail; list: string }): ReactNode {
  const { params, linkWith } = useUrlState();
  const view = Object.values(VIEWS).find((name) => name === params.view);
  const steps = useMemo(() => stepsOf(turn), [turn]);
  const tabs = Object.entries(VIEWS).map(([label, name]) => ({
    label,
    to: linkWith({ view: name }),
    current: name === view,
  }));
  return (
    <>
      {turn.derivation_error !== undefined && (
        <Notice tone="failed">
          This trace could not be read as turns: {turn.derivation_error}. Its spans are safe, under Waterfall and Raw
          spans.
        </Notice>
      )}
      {!turn.complete && turn.derivation_error === undefined && (
        <Notice tone="unknown">
          This turn is incomplete: its top span has not arrived, or its recorder dropped spans.
        </Notice>
      )}
      {turn.truncated && <Notice>Its sender cut some of this turn's content or attributes.</Notice>}
      <div className="row tab-bar">
        <Tabs label="Views of this turn" tabs={tabs} />
        <SearchBox label="Find in this turn" />
        <Filter
          name="only"
          label="Outcome of steps"
          any="All steps"
          choices={[
            ["failed", "Failed steps"],
            ["unknown", "Unknown steps"],
          ]}
        />
      </div>
      {view ? (
        <SpanViews turn={turn} steps={steps} raw={view === "raw"} />
      ) : (
        <div className="with-aside">
          <div className="stack">
            <Conversation turn={turn} steps={steps} />
            <TurnFeedback turn={turn} />
          </div>
          <div className="stack">
            <TurnFacts turn={turn} actions={<EraseTurn turn={turn} list={list} />} />
            <TurnRecalls turn={turn} />
            <OtherTurns turn={turn} />
          </div>
        </div>
      )}
    </>
  );
}

export function TrajectoryPage(): ReactNode {
  const [{ id = "" }, { state }, { agent }] = [useParams(), useLocation(), useUrlState().params];
  // The way back keeps the list's filters, also after a change of tab.
  const [list] = useState(`/trajectories${state?.list ?? withParams("", { agent })}`);
  const query = useRoute(
    "GET /v1/trajectories/:id",
    { params: { id } },
    {
      refetchOnWindowFocus: false,
      refetchInterval: ({ state: { data } }) => pollWhileIncomplete(data),
    },
  );
  const turn = query.data;
  return (
    <Page
      title={turn ? turn.input || `A turn of ${turn.agent}` : "Trajectory"}
      parent={{ label: "Trajectories", to: list }}
      lead={turn && <Verdict turn={turn} />}
      actions={turn && <Actions key={id} turn={turn} />}
    >
      <Loaded query={query}>{(data) => <Turn key={id} turn={data} list={list} />}</Loaded>
    </Page>
  );
}
