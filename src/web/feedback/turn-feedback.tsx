import type { ReactNode } from "react";
import type { Feedback, Rewarded, Source } from "../../api/feedback.ts";
import { describeEvaluation, MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { api } from "../api/client.ts";
import { Badge } from "../components/badge.tsx";
import { InBatches } from "../components/batches.tsx";
import { ConfirmButton, FormButton } from "../components/dialog.tsx";
import { type Choices, Select, TextArea, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { LongText, TimeBy } from "../components/text.tsx";
import { formatDimensions, formatScore } from "../lib/format.ts";

const GIVERS: Record<Source, string> = {
  verification: "a verification",
  user: "a user",
  outcome: "a later outcome",
  judge: "a judge",
};

const SCORES: Choices = [
  ["", "No score"],
  ["1", "Solved (1)"],
  ["0.5", "Partly solved (0.5)"],
  ["0", "Not solved (0)"],
];

export const RewardBadge = ({ reward }: { reward: number }): ReactNode => (
  <Badge tone={reward === 1 ? "ok" : reward < 0.5 ? "failed" : "neutral"}>{formatScore(reward)}</Badge>
);

function GiveFeedback({ id }: { id: string }): ReactNode {
  const give = ({ text, number }: Values): Promise<unknown> =>
    api.call("POST /v1/feedback", {
      body: { trajectory_id: id, score: number("score"), comment: text("comment"), correction: text("correction") },
    });
  return (
    <FormButton
      calls="POST /v1/feedback"
      label="Give feedback"
      className="small"
      title="Give feedback on this turn"
      submit="Send"
      action={give}
    >
      <Select label="Was the task solved?" name="score" choices={SCORES} />
      <TextArea label="Comment" name="comment" maxLength={MAX_TEXT_LENGTH} />
      <TextArea
        label="Correction"
        name="correction"
        rows={4}
        maxLength={MAX_TEXT_LENGTH}
        hint="What the answer should have been. Without a score it counts as 0. Tasks and exports learn from it."
      />
    </FormButton>
  );
}

function Given(feedback: Feedback): ReactNode {
  const { id, source, name, score, dimensions, evaluation, comment, correction, given_at, given_by } = feedback;
  const scores = formatDimensions(dimensions ?? {}) || describeEvaluation(evaluation);
  return (
    <li className="feedback">
      <div className="row">
        {score !== null && <RewardBadge reward={score} />}
        <b>{name ? `${source}: ${name}` : source}</b>
        <small className="grow">
          <TimeBy at={given_at} by={given_by} />
        </small>
        <ConfirmButton
          calls="DELETE /v1/feedback/:id"
          label="Withdraw"
          title="Withdraw this feedback"
          action={() => api.call("DELETE /v1/feedback/:id", { params: { id } })}
        >
          It is deleted, and the turn's reward follows from what is left.
        </ConfirmButton>
      </div>
      {scores && <small>{scores}</small>}
      {comment && (
        <p className="as-typed">
          <LongText text={comment} />
        </p>
      )}
      {correction && (
        <p className="as-typed">
          <span className="label">It should have said</span>
          <LongText text={correction} />
        </p>
      )}
    </li>
  );
}

export const FeedbackList = ({ feedback, className = "" }: { feedback: Feedback[]; className?: string }): ReactNode => (
  <InBatches items={feedback} size={20}>
    {(shown) => (
      <ol className={`folds ${className}`}>
        {shown.map((given) => (
          <Given key={given.id} {...given} />
        ))}
      </ol>
    )}
  </InBatches>
);

export function TurnFeedback({ turn }: { turn: Rewarded<{ id: string }> }): ReactNode {
  const { id, reward, reward_source, feedback } = turn;
  const title =
    reward === null || reward_source === null ? (
      "No reward yet"
    ) : (
      <span className="row">
        Reward <RewardBadge reward={reward} /> <span className="muted">from {GIVERS[reward_source]}</span>
      </span>
    );
  return (
    <Card title={title} actions={<GiveFeedback id={id} />} flush>
      {feedback.length === 0 && <p className="card-body muted">Nobody has said whether this turn solved its task.</p>}
      <FeedbackList feedback={feedback} />
    </Card>
  );
}
