import type { ReactNode } from "react";
import { titleOf } from "../../api/turn-steps.ts";
import type { Step } from "../../api/turns.ts";
import { CallLine } from "../components/call-line.tsx";
import { Cost } from "../components/cost.tsx";
import { FindingBadges } from "../components/finding-badges.tsx";
import { ConversationLink, TurnLink } from "../components/links.tsx";
import { OutcomeBadge, OutcomeIcon } from "../components/outcomes.tsx";
import { Time } from "../components/text.tsx";
import { FeedbackList, RewardBadge } from "../feedback/turn-feedback.tsx";
import { formatLatency, plural } from "../lib/format.ts";
import { Exchange, type SpokenTurn } from "../turns/conversation.tsx";
import { StepDetails } from "../turns/step-parts.tsx";

interface Props {
  turn: SpokenTurn;
  /** Some of its `callCount` tool calls. */
  calls: Step[];
  callCount: number;
  /** Whether it is shown outside its conversation. */
  isAlone?: boolean;
}

export function Calls({ turn: { id }, calls, callCount }: Props): ReactNode {
  if (callCount === 0) return null;
  return (
    <ol className="chat-calls">
      {calls.map((step) => (
        <li key={step.key}>
          <CallLine
            icon={<OutcomeIcon outcome={step.outcome} />}
            name={titleOf(step)}
            given={step.role === "tool" ? step.arguments : null}
            error={step.error}
            showsArguments={false}
          >
            <StepDetails turnId={id} step={step} />
          </CallLine>
        </li>
      ))}
      {callCount > calls.length && (
        <li>
          <TurnLink id={id}>{plural(callCount - calls.length, calls.length > 0 ? "other call" : "tool call")}</TurnLink>
        </li>
      )}
    </ol>
  );
}

/** What was said and done in a turn, and what came of it. */
export function ChatTurn(props: Props): ReactNode {
  const { turn, isAlone } = props;
  const { id, agent, conversation_id, outcome, reward, feedback } = turn;
  return (
    <article className="card chat-turn">
      <header>
        {outcome !== "ok" && <OutcomeBadge outcome={outcome} />}
        <small className="grow">
          <Time at={turn.started_at} /> · {formatLatency(turn.duration_ms)} · <Cost usd={turn.cost_usd} />
        </small>
        {reward !== null && (
          <small className="inline">
            Reward <RewardBadge reward={reward} />
          </small>
        )}
        {isAlone && conversation_id && (
          <ConversationLink id={conversation_id} agent={agent}>
            Its conversation
          </ConversationLink>
        )}
        <TurnLink id={id}>Open the turn</TurnLink>
      </header>
      <div className="card-body stack conversation">
        <Exchange turn={turn}>
          <Calls {...props} />
        </Exchange>
        {turn.findings.length > 0 && (
          <div className="row">
            <FindingBadges {...turn} />
          </div>
        )}
      </div>
      {feedback.length > 0 && <FeedbackList feedback={feedback} className="ruled" />}
    </article>
  );
}
