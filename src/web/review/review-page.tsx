import { type ReactNode, useEffect, useRef } from "react";
import { useParams } from "react-router";
import type { ChatTurn } from "../../api/conversations.ts";
import type { Assignment } from "../../api/review.ts";
import { describeEnd, describeProgress } from "../../api/review-text.ts";
import { useMay, useRoute, useSession } from "../api/queries.ts";
import { OperatorOnly } from "../components/access.tsx";
import { Badge } from "../components/badge.tsx";
import { Card, Page } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Empty, Failure, Notice } from "../components/states.tsx";
import { Code, Time } from "../components/text.tsx";
import { Calls } from "../conversations/chat-turn.tsx";
import { useUrlState, withParams } from "../lib/url.ts";
import { Exchange } from "../turns/conversation.tsx";
import { LabelBar } from "./label-bar.tsx";
import { type Review, useReview } from "./use-review.ts";

const Said = ({ turn }: { turn: ChatTurn }): ReactNode => (
  <Exchange turn={turn}>
    <Calls turn={turn} calls={turn.steps} callCount={turn.tool_call_count} />
  </Exchange>
);

const Before = ({ system_prompt, earlier, has_more_earlier }: Assignment): ReactNode =>
  (system_prompt !== null || earlier.length > 0) && (
    <section className="card chat-turn" aria-label="Before this turn">
      <div className="card-body stack conversation">
        {system_prompt !== null && (
          <details>
            <summary>System prompt</summary>
            <Code value={system_prompt} name="system prompt" />
          </details>
        )}
        {has_more_earlier && <p className="absent">The start of this conversation is left out.</p>}
        {earlier.map((turn) => (
          <Said key={turn.id} turn={turn} />
        ))}
      </div>
    </section>
  );

function InHand({
  turn,
  label,
  isEditing,
}: Pick<Assignment, "label"> & { turn: ChatTurn; isEditing: boolean }): ReactNode {
  const card = useRef<HTMLElement>(null);
  useEffect(() => void card.current?.scrollIntoView({ block: "start" }), []);
  // A screen reader starts here, and Tab leads to the calls.
  useEffect(() => void (isEditing || card.current?.focus({ preventScroll: true })), [isEditing]);
  return (
    <article ref={card} tabIndex={-1} className="card chat-turn in-hand" aria-label="The turn to label">
      <header>
        <h2 className="grow">The turn to label</h2>
        {label && <Badge tone={label.verdict === "good" ? "ok" : "failed"}>You labelled it {label.verdict}</Badge>}
        <small>
          <Time at={turn.started_at} />
        </small>
      </header>
      <div className="card-body stack conversation">
        <Said turn={turn} />
      </div>
    </article>
  );
}

const End = ({ assignment, claim }: { assignment: Assignment; claim: Review["claim"] }): ReactNode => (
  <Card flush>
    <Empty title="Nothing is left for you">
      <p>{describeEnd(assignment)}</p>
      {assignment.queue.good + assignment.queue.bad < assignment.queue.turns && (
        <button type="button" className="button" onClick={() => claim({ skipped: true })}>
          {assignment.skipped > 0 ? "Go through the skipped again" : "Look again"}
        </button>
      )}
      <PageLink to="/review">See how the judge agrees</PageLink>
    </Empty>
  </Card>
);

function Desk({ id }: { id: string }): ReactNode {
  const review = useReview(id);
  const { assignment, draft, error } = review;
  if (!assignment)
    return error ? <Failure error={error} /> : <div className="loading" role="status" aria-label="Loading" />;
  const { turn, label } = assignment;
  return (
    <div className="stack review-desk">
      {turn ? (
        <div key={turn.id} className="stack">
          <Before {...assignment} />
          <InHand turn={turn} label={label} isEditing={draft.editing !== undefined} />
        </div>
      ) : (
        <End assignment={assignment} claim={review.claim} />
      )}
      <LabelBar review={review} />
    </div>
  );
}

export function ReviewPage(): ReactNode {
  const [{ id = "" }, { agent }] = [useParams(), useUrlState().params];
  const queue = useRoute("GET /v1/review-queues/:id", { params: { id } }).data;
  const [may, operator] = [useMay(), useSession().data?.operator];
  return (
    <Page
      title={queue?.name ?? "Review queue"}
      parent={{ label: "Review", to: withParams("/review", { agent }) }}
      lead={queue && describeProgress(queue)}
    >
      {operator && !may("POST /v1/review-queues/:id/claim") ? (
        <Notice>Labelling turns takes the role reviewer, which an admin can give you.</Notice>
      ) : (
        <OperatorOnly to="label turns">
          <Desk key={id} id={id} />
        </OperatorOnly>
      )}
    </Page>
  );
}
