import type { ReactNode } from "react";
import { Link } from "react-router";
import type { QueryOf } from "../../api/client.ts";
import { mishapsText } from "../../api/turn-steps.ts";
import type { Totals, TurnListItem, TurnOutline } from "../../api/turns.ts";
import { ATTRIBUTE_PREFIX } from "../../model/own-attributes.ts";
import { useRoute } from "../api/queries.ts";
import { Cost } from "../components/cost.tsx";
import { Card, Facts } from "../components/layout.tsx";
import { ConversationLink, PromptLink, UserLink } from "../components/links.tsx";
import { OutcomeIcon } from "../components/outcomes.tsx";
import { Id, NotCaptured, Time } from "../components/text.tsx";
import { formatCount, formatLatency, shortHash, totalOf } from "../lib/format.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { ReleaseLink } from "../releases/release-parts.tsx";
import { describeUsage } from "./step-parts.tsx";

const NEIGHBOURS = 12;

interface FactsProps {
  turn: TurnOutline;
  totals: Totals;
  actions: ReactNode;
}

export const TurnFacts = ({ turn, totals, actions }: FactsProps): ReactNode => (
  <Card title="This turn" actions={actions}>
    <Facts
      of={{
        Agent: <Link to={withParams("/", { agent: turn.agent })}>{turn.agent}</Link>,
        "Host's agent": turn.harness_agent !== turn.agent && turn.harness_agent,
        Kind: turn.kind,
        Started: <Time at={turn.started_at} />,
        Duration: formatLatency(turn.duration_ms),
        Attempts: turn.attempts > 1 && turn.attempts,
        Model: turn.model ?? <NotCaptured />,
        Tokens: turn.usage ? describeUsage(turn.usage) : <NotCaptured />,
        Cost: <Cost usd={turn.cost_usd} />,
        "Model calls": formatCount(totals.model_calls),
        "Tool calls": formatCount(totalOf(totals.tool_calls)) + mishapsText(totals.tool_calls),
        "Sub-agents": totals.sub_agents > 0 && formatCount(totals.sub_agents),
        Prompt: turn.prompt_hash && (
          <PromptLink className="mono" id={turn.prompt_hash} agent={turn.agent}>
            {shortHash(turn.prompt_hash)}
          </PromptLink>
        ),
        Release: turn.release_id ? <ReleaseLink id={turn.release_id} /> : "none",
        Environment: turn.environment,
        User: turn.user_id && (
          <Id value={turn.user_id} name="user id">
            <UserLink id={turn.user_id} />
          </Id>
        ),
        Channel: turn.channel,
        Dialect: turn.dialect,
        Conversation: turn.conversation_id && (
          <Id value={turn.conversation_id} name="conversation id">
            <ConversationLink id={turn.conversation_id} agent={turn.agent} />
          </Id>
        ),
        Trace: <Id value={turn.trace_id} name="trace id" />,
      }}
    />
  </Card>
);

/** What these hold is among the facts already. */
const AMONG_FACTS = /^(?:service\.name|user\.id|session\.id|deployment\.environment(?:\.name)?)$/;

/** Each leads to the turns that share it. */
export function OwnAttributes({ turn }: { turn: TurnOutline }): ReactNode {
  const { agent, user_id, conversation_id, environment, attributes } = turn;
  const facts = [agent, user_id, conversation_id, environment];
  const links = Object.entries(attributes)
    .filter(([key, value]) => !(AMONG_FACTS.test(key) && facts.includes(value)))
    .map(([key, value]) => [
      key,
      value && (
        <Link key={key} to={withParams("/trajectories", { agent, [ATTRIBUTE_PREFIX + key]: value })}>
          {value}
        </Link>
      ),
    ]);
  if (links.length === 0) return null;
  return (
    <Card title="Attributes">
      <div className="own-attributes">
        <Facts of={Object.fromEntries(links)} />
      </div>
    </Card>
  );
}

const useTurns = (query: QueryOf<"GET /v1/trajectories">): TurnListItem[] | undefined =>
  useRoute("GET /v1/trajectories", { query }, { enabled: query.conversation_id !== null }).data?.items;

/** The turns on either side of this one. */
export function OtherTurns({ turn: { id, agent, conversation_id, started_at } }: { turn: TurnOutline }): ReactNode {
  const { params } = useUrlState();
  const ofConversation = { agent, conversation_id };
  const earlier = useTurns({ ...ofConversation, to: started_at, limit: NEIGHBOURS });
  const later = useTurns({ ...ofConversation, from: started_at, order: "oldest", limit: NEIGHBOURS });
  if (!earlier || !later) return null;
  const turns = [...earlier.toReversed(), ...later];
  return (
    <Card
      title="Its conversation"
      actions={
        conversation_id && (
          <ConversationLink id={conversation_id} agent={agent}>
            Read it all
          </ConversationLink>
        )
      }
      flush
    >
      <ol className="link-list">
        {turns.map((other) => (
          <li key={other.id}>
            <Link
              to={withParams(`/trajectories/${other.id}`, { agent: params.agent })}
              aria-current={other.id === id ? "page" : undefined}
            >
              <OutcomeIcon outcome={other.outcome} />
              <span className="cut">{other.input || <Time at={other.started_at} />}</span>
            </Link>
          </li>
        ))}
      </ol>
    </Card>
  );
}
