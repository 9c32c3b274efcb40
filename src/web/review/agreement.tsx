import type { ReactNode } from "react";
import type { Agreement as Compared, JudgeAgreement } from "../../api/review.ts";
import { describeKappa, describeScored } from "../../api/review-text.ts";
import { api } from "../api/client.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { May } from "../components/access.tsx";
import { Badge } from "../components/badge.tsx";
import { FormButton } from "../components/dialog.tsx";
import { Card, Facts } from "../components/layout.tsx";
import { AgentLink, TurnLink } from "../components/links.tsx";
import { Failure, Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { RewardBadge } from "../feedback/turn-feedback.tsx";
import { formatCount, formatShare } from "../lib/format.ts";

type Cells = [verdict: string, judgeGood: number, judgeBad: number];

const COUNTS: Column<Cells>[] = [
  { header: "Reviewer's label", cell: ([verdict]) => verdict },
  { header: "Judge: good", kind: "number", cell: ([, good]) => formatCount(good) },
  { header: "Judge: bad", kind: "number", cell: ([, , bad]) => formatCount(bad) },
];

const DIFFERENCES: Column<JudgeAgreement["differences"][number]>[] = [
  {
    header: "They differ on",
    kind: "prose",
    cell: ({ trajectory_id, input }) => <TurnLink id={trajectory_id}>{input || trajectory_id}</TurnLink>,
  },
  { header: "Reviewer", cell: ({ reviewer }) => reviewer },
  { header: "Label", cell: ({ verdict }) => <Badge tone={verdict === "good" ? "ok" : "failed"}>{verdict}</Badge> },
  { header: "Judge", cell: ({ score }) => <RewardBadge reward={score} /> },
  { header: "The judge's reason", kind: "prose", cell: ({ reason }) => reason },
];

function OfJudge({ judge, turns, counts, kappa, too_few, differences }: JudgeAgreement): ReactNode {
  const agreed = counts.both_good + counts.both_bad;
  const cells: Cells[] = [
    ["Good", counts.both_good, counts.only_person_good],
    ["Bad", counts.only_judge_good, counts.both_bad],
  ];
  return (
    <>
      {too_few && <Notice tone="unknown">{too_few}</Notice>}
      <div className="halves">
        <Facts
          of={{
            Judge: judge,
            "Agrees on": `${formatCount(agreed)} of ${formatCount(turns)} (${formatShare(agreed, turns)})`,
            "Cohen's kappa": kappa && describeKappa(kappa),
          }}
        />
        <Table label={`Labels against ${judge}`} columns={COUNTS} rows={cells} keyOf={([verdict]) => verdict} />
      </div>
      <Table
        label={`Where ${judge} differs`}
        columns={DIFFERENCES}
        rows={differences}
        keyOf={(one) => one.trajectory_id}
      />
    </>
  );
}

interface Props {
  agent: string;
  queue: string | undefined;
}

function AskJudge({ agent, queue, judge }: Props & Pick<Compared, "judge">): ReactNode {
  if (judge === null)
    return (
      <AgentLink agent={agent} to="/settings/loop">
        Name a judge
      </AgentLink>
    );
  return (
    <FormButton
      calls="POST /v1/agents/:agent/agreement/judge"
      label="Have the judge score them"
      className="small"
      submit="Send"
      action={() => api.call("POST /v1/agents/:agent/agreement/judge", { params: { agent }, query: { queue } })}
    >
      <p>
        The labelled turns that lack a score, up to 1,000, are sent to {judge}, with one call each. It does not see the
        labels, and its scores do not overrule them.
      </p>
    </FormButton>
  );
}

/** Nothing, for an agent without labels. */
export function Agreement({ agent, queue }: Props): ReactNode {
  const { data, error } = useRoute(
    "GET /v1/agents/:agent/agreement",
    { params: { agent }, query: { queue } },
    FOLLOWING,
  );
  if (!data?.labelled) return <Failure error={error} />;
  const ask = data.unscored > data.waiting && (
    <May call="POST /v1/agents/:agent/agreement/judge">
      <AskJudge agent={agent} queue={queue} judge={data.judge} />
    </May>
  );
  return (
    <Card title={`The judge and reviewers on ${agent}`} actions={ask}>
      <Failure error={error} />
      <p className="muted">{describeScored(data)}</p>
      {data.items.map((one) => (
        <OfJudge key={one.judge} {...one} />
      ))}
    </Card>
  );
}
