import type { ReactNode } from "react";
import type { Lift, LiftReport } from "../../api/memory.ts";
import type { Estimate } from "../../lib/statistics.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { Filter } from "../components/filters.tsx";
import { IntervalBar } from "../components/interval.tsx";
import { Card } from "../components/layout.tsx";
import { AgentLink } from "../components/links.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { formatPoints, formatScore, formatShare, plural } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";

const MEASURES: Record<Lift["measure"], string> = {
  reward: "Reward",
  answered: "Turns with an answer",
  no_failed_call: "Turns without a failed call",
};
const TONES: Record<Lift["verdict"], Tone> = {
  better: "ok",
  worse: "failed",
  inconclusive: "neutral",
  too_little_data: "neutral",
};
const LEAST_REACH = 0.25;

const Side = ({ name, of }: { name: string; of: Estimate | null }): ReactNode => (
  <div className="figure-line">
    <span className="grow">
      {name}, {plural(of?.n ?? 0, "conversation")}
    </span>
    <b>{formatScore(of?.mean)}</b>
  </div>
);

interface MeasureProps extends Lift {
  least: number;
  reach: number;
}

function Measure({ measure, served, holdout, lift, verdict, least, reach }: MeasureProps): ReactNode {
  return (
    <div className="total">
      <div className="row">
        <h3 className="grow">{MEASURES[measure]}</h3>
        {lift && <Badge tone={TONES[verdict]}>{verdict}</Badge>}
      </div>
      <strong className={lift ? undefined : "muted"}>
        {lift ? `${formatPoints(lift.mean)} points` : "Too little data"}
      </strong>
      <div className="lift-range">
        {lift && <IntervalBar of={lift} scale={[-reach, reach]} tone={TONES[verdict]} />}
        <small>
          {lift
            ? `95% interval: ${formatPoints(lift.low)} to ${formatPoints(lift.high)}`
            : `It takes ${plural(least, "conversation")} on each side.`}
        </small>
      </div>
      <Side name="Told" of={served} />
      <Side name="Held out" of={holdout} />
    </div>
  );
}

function Measures({ agent, measures, holdout_rate, least_conversations }: LiftReport): ReactNode {
  // One scale for all, so that their bars can be compared.
  const reach = Math.max(LEAST_REACH, ...measures.flatMap(({ lift }) => (lift ? [-lift.low, lift.high] : [])));
  const settings = (
    <AgentLink agent={agent} to="/settings/memory">
      memory settings
    </AgentLink>
  );
  return (
    <>
      <div className="measures">
        {measures.map((lift) => (
          <Measure key={lift.measure} {...lift} least={least_conversations} reach={reach} />
        ))}
      </div>
      <div className="card-body">
        {holdout_rate === 0 ? (
          <Notice tone="unknown">No conversation is held out, so no more data comes. See the {settings}.</Notice>
        ) : (
          <p className="muted">
            By the {settings}, {formatShare(holdout_rate, 1)} of conversations are drawn at random to get no lessons.
            Only turns that were told a lesson, or would have been, are compared.
          </p>
        )}
      </div>
    </>
  );
}

export function LiftCard({ agent }: { agent: string }): ReactNode {
  const { days } = useUrlState().params;
  const report = useRoute("GET /v1/agents/:agent/lift", { params: { agent }, query: { days } }, FOLLOWING);
  const period = (
    <Filter
      name="days"
      label="Period"
      any="Last 30 days"
      choices={["7", "90", "365"].map((days) => [days, `Last ${days} days`])}
    />
  );
  return (
    <Card title="The lift from lessons and memories" actions={period} flush>
      <Loaded query={report}>{(data) => <Measures {...data} />}</Loaded>
    </Card>
  );
}
