import type { ReactNode } from "react";
import type { CONVERSATION_SORTS, Conversation } from "../../api/conversations.ts";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { ConversationLink, UserLink } from "../components/links.tsx";
import { Listing } from "../components/listing.tsx";
import type { Sorting } from "../components/sorting.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { type FigureName, figureColumns } from "../slices/figure-columns.tsx";

type Row = Conversation & { mean_reward: number | null };

/** By the figures shown, what the API calls their sort, where it has one. */
const SORTS = {
  turns: "turns",
  cost_usd: "cost_usd",
  failed: undefined,
  turns_with_findings: "turns_with_findings",
  failed_tool_calls: "failed_tool_calls",
  mean_reward: "reward",
} satisfies Partial<Record<FigureName, (typeof CONVERSATION_SORTS)[number]>>;
type Shown = keyof typeof SORTS;

const columnsOf = (slice: Slice): Column<Row>[] => [
  {
    header: "Conversation",
    kind: "fill",
    cell: ({ id, agent }) => <ConversationLink className="row-link cut" id={id} agent={agent} />,
  },
  {
    header: "User",
    cell: ({ user_id }) => <span className="inline">{user_id ? <UserLink className="cut" id={user_id} /> : NONE}</span>,
  },
  {
    header: "Agent",
    cell: ({ agent }) => (
      <span className="inline">
        <span className="cut">{agent}</span>
      </span>
    ),
  },
  ...figureColumns<Row>(
    ({ id, agent }) => slice.narrowed({ agent, conversation_id: id }),
    Object.keys(SORTS) as Shown[],
  ).map((column) => ({ ...column, sort: SORTS[column.sort as Shown] })),
  { header: "Last turn", sort: "last_at", kind: "number", cell: ({ last_at }) => <Time at={last_at} /> },
];

export function ConversationList({ slice, sorting }: { slice: Slice; sorting: Sorting }): ReactNode {
  const query = { ...slice.query, ...sorting, cursor: useUrlState().params.cursor };
  const conversations = useRoute("GET /v1/conversations", { query }, FOLLOWING_SLOWLY);
  return (
    <Listing query={conversations} noun="conversation" empty="No turn here has a conversation id">
      {(items) => (
        <Table
          label="Conversations"
          columns={columnsOf(slice)}
          rows={items.map((item) => ({ ...item, mean_reward: item.reward }))}
          keyOf={({ id, agent }) => JSON.stringify([id, agent])}
          sorting={sorting}
        />
      )}
    </Listing>
  );
}
