import { type ReactNode, useState } from "react";
import { Link, useLocation, useParams } from "react-router";
import type { StepPage, Totals, TurnOutline } from "../../api/turns.ts";
import { EVIDENCE } from "../../model/outcome.ts";
import { May } from "../components/access.tsx";
import { Badge } from "../components/badge.tsx";
import { Filter, SearchBox } from "../components/filters.tsx";
import { FindingBadges } from "../components/finding-badges.tsx";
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
import { type StepPages, useSteps } from "./steps.ts";
import { TraceLinks } from "./trace-links.tsx";
import { OtherTurns, OwnAttributes, TurnFacts } from "./turn-facts.tsx";

const VIEWS = { Conversation: undefined, Waterfall: "waterfall", "Raw spans": "raw" };

function Verdict({ turn, totals }: { turn: TurnOutline; totals: Totals }): ReactNode {
  const { linkWith } = useUrlState();
  return (
    <div className="row">
      <OutcomeBadge outcome={turn.outcome} /> {sentence(EVIDENCE[turn.evidence])}.
      {(["failed", "unknown"] as const).map(
        (outcome) =>
          totals.tool_calls[outcome] > 0 && (
            <Link key={outcome} className="quiet" to={linkWith({ only: outcome, q: null })}>
              <Badge tone={outcome}>{plural(totals.tool_calls[outcome], `${outcome} tool call`)}</Badge>
            </Link>
          ),
      )}
      <FindingBadges {...turn} />
    </div>
  );
}

const Actions = ({ turn }: { turn: TurnOutline }): ReactNode => (
  <>
    <MakeTask turn={turn} />
    <May call="POST /v1/trajectories/:id/try">
      <PageLink className="button" to={`/trajectories/${encodeURIComponent(turn.id)}/try`}>
        Try this turn
      </PageLink>
    </May>
    <TraceLinks traceId={turn.trace_id} />
  </>
);

interface TurnProps {
  turn: NonNullable<StepPage["turn"]>;
  pages: StepPages;
  page: StepPage;
  list: string;
}

function Turn({ turn, pages, page, list }: TurnProps): ReactNode {
  const { params, linkWith } = useUrlState();
  const view = Object.values(VIEWS).find((name) => name === params.view);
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
        {!view && (page.folded || params.order) && (
          <Filter name="order" label="Order of steps" any="Oldest first" choices={[["newest", "Newest first"]]} />
        )}
      </div>
      {view ? (
        <SpanViews turn={turn} totals={page.totals} raw={view === "raw"} />
      ) : (
        <div className="with-aside">
          <div className="stack">
            <Conversation turn={turn} pages={pages} page={page} />
            <TurnFeedback turn={turn} />
          </div>
          <div className="stack">
            <TurnFacts turn={turn} totals={page.totals} actions={<EraseTurn turn={turn} list={list} />} />
            <OwnAttributes turn={turn} />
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
  const query = useSteps(id, { turn: true, fold: "auto" });
  const turn = query.data?.turn;
  return (
    <Page
      title={turn ? turn.input || `A turn of ${turn.agent}` : "Trajectory"}
      parent={{ label: "Trajectories", to: list }}
      lead={turn && query.data && <Verdict turn={turn} totals={query.data.totals} />}
      actions={turn && <Actions key={id} turn={turn} />}
    >
      <Loaded query={query}>
        {(page) => turn && <Turn key={id} turn={turn} pages={query} page={page} list={list} />}
      </Loaded>
    </Page>
  );
}
