import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { ApiError } from "../../api/client.ts";
import type { FindingDetail } from "../../api/findings.ts";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { Cost, Unpriced } from "../components/cost.tsx";
import { Card, Facts, Page } from "../components/layout.tsx";
import { AgentLink, PageLink } from "../components/links.tsx";
import { PeriodChart, type Series } from "../components/period-chart.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { Quote, Time } from "../components/text.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { formatCompact, formatCount, totalOf } from "../lib/format.ts";
import { type Slice, useSlice } from "../lib/slice.ts";
import { FilterChips } from "../turns/turn-filters.tsx";
import { FindingExamples } from "./finding-examples.tsx";
import { ImproveFinding } from "./improve-finding.tsx";
import { SinceRelease } from "./since-release.tsx";

const TURNS: Series[] = [{ name: "turns", colour: "var(--series-1)", of: ({ turns }) => totalOf(turns) }];

interface Props {
  finding: FindingDetail;
  /** The turns that have it. */
  slice: Slice;
}

/** The overview of its turns also knows when releases changed. */
const Trend = ({ slice }: Pick<Props, "slice">): ReactNode => (
  <Loaded query={useRoute("GET /v1/stats/overview", { query: slice.query }, FOLLOWING_SLOWLY)}>
    {(overview) => (
      <PeriodChart title="Turns with it" overview={overview} slice={slice} series={TURNS} format={formatCompact} />
    )}
  </Loaded>
);

const About = ({ finding, slice }: Props): ReactNode => (
  <Card title="This finding" actions={<Link to={slice.linkTo("/breakdown")}>Break it down</Link>}>
    <Facts
      of={{
        Agent: (
          <AgentLink agent={finding.agent} to="/">
            {finding.agent}
          </AgentLink>
        ),
        Tool: finding.tool,
        Error: finding.error_kind,
        Turns: <Link to={slice.turns()}>{formatCount(finding.turns)}</Link>,
        Conversations: <Link to={slice.linkTo("/conversations")}>{formatCount(finding.conversations)}</Link>,
        "Wasted cost": (
          <>
            <Cost usd={finding.wasted_cost_usd} />
            <Unpriced turns={finding.unpriced_turns} of={slice} />
          </>
        ),
        "First seen": <Time at={finding.first_at} />,
        "Last seen": <Time at={finding.last_at} />,
        Release: !finding.since_release && "none is active",
      }}
    />
    <Quote name="Its rule">{finding.rule}</Quote>
    <Quote name="What the rule misses">{finding.misses}</Quote>
  </Card>
);

const Finding = ({ finding, slice }: Props): ReactNode => (
  <div className="with-aside aside-first">
    <div className="stack">
      <Trend slice={slice} />
      {finding.since_release && <SinceRelease since={finding.since_release} />}
      <FindingExamples finding={finding} slice={slice} />
    </div>
    <div className="stack">
      <ImproveFinding key={`${finding.id} ${finding.agent}`} finding={finding} />
      <About finding={finding} slice={slice} />
    </div>
  </div>
);

export function FindingPage(): ReactNode {
  const [{ id = "" }, slice] = [useParams(), useSlice("all")];
  const found = useRoute("GET /v1/findings/:id", { params: { id }, query: slice.query }, FOLLOWING_SLOWLY);
  return (
    <Page
      title={found.data?.title ?? "Finding"}
      parent={{ label: "Findings", to: slice.linkTo("/findings") }}
      actions={
        <>
          <FilterChips except={["agent", "finding"]} />
          <TimeRange usual="all" />
        </>
      }
    >
      {found.error instanceof ApiError && found.error.status === 404 ? (
        <Card flush>
          <Empty title="None of these turns has this finding">
            <PageLink to={`/findings/${id}`}>Look in every turn</PageLink>
          </Empty>
        </Card>
      ) : (
        <Loaded query={found}>
          {(finding) => (
            <Finding finding={finding} slice={slice.narrowed({ agent: finding.agent, finding: finding.id })} />
          )}
        </Loaded>
      )}
    </Page>
  );
}
