import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Conversation } from "../../api/conversations.ts";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { Cost, Unpriced } from "../components/cost.tsx";
import { Filter } from "../components/filters.tsx";
import { Card, Facts, Page } from "../components/layout.tsx";
import { AgentLink, UserLink } from "../components/links.tsx";
import { Loaded } from "../components/states.tsx";
import { Pager } from "../components/table.tsx";
import { Id, Time } from "../components/text.tsx";
import { RewardBadge } from "../feedback/turn-feedback.tsx";
import { formatCount } from "../lib/format.ts";
import { sliceOf } from "../lib/slice.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { ChatTurn } from "./chat-turn.tsx";

function About(conversation: Conversation): ReactNode {
  const { id, agent, user_id, reward } = conversation;
  const slice = sliceOf({ agent, conversation_id: id }, "all");
  const count = (turns: number, filter?: Record<string, string>): ReactNode =>
    turns === 0 ? "0" : <Link to={slice.turns(filter)}>{formatCount(turns)}</Link>;
  return (
    <Card title="This conversation">
      <Facts
        of={{
          Agent: (
            <AgentLink agent={agent} to="/">
              {agent}
            </AgentLink>
          ),
          User: user_id && <UserLink id={user_id} />,
          "First turn": <Time at={conversation.first_at} />,
          "Last turn": <Time at={conversation.last_at} />,
          Turns: count(conversation.turns),
          "With findings": count(conversation.turns_with_findings, { finding: "any" }),
          "Tool calls": formatCount(conversation.tool_calls),
          "Failed calls": count(conversation.failed_tool_calls, { tool_outcome: "failed" }),
          Tokens: `${formatCount(conversation.input_tokens)} in, ${formatCount(conversation.output_tokens)} out`,
          Cost: (
            <>
              <Cost usd={conversation.cost_usd} />
              <Unpriced turns={conversation.unpriced_turns} of={slice} />
            </>
          ),
          Reward: reward !== null && <RewardBadge reward={reward} />,
          Id: <Id value={id} name="conversation id" />,
        }}
      />
    </Card>
  );
}

export function ConversationPage({ id }: { id: string }): ReactNode {
  const { agent, order, cursor } = useUrlState().params;
  const chat = useRoute(
    "GET /v1/conversations/:id",
    { params: { id }, query: { agent, order, cursor } },
    FOLLOWING_SLOWLY,
  );
  return (
    <Page
      title={id}
      parent={{ label: "Conversations", to: withParams("/conversations", { agent }) }}
      actions={<Filter name="order" label="Order of turns" any="Oldest first" choices={[["newest", "Newest first"]]} />}
    >
      <Loaded query={chat}>
        {({ conversation, items, next_cursor }) => (
          <div className="with-aside aside-first">
            <div className="stack">
              {items.map((turn) => (
                <ChatTurn key={turn.id} turn={turn} calls={turn.steps} callCount={turn.tool_call_count} />
              ))}
              <Pager next={next_cursor} labels={order ? ["Newest", "Older"] : ["Oldest", "Newer"]} />
            </div>
            <About {...conversation} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
