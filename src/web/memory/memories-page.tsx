import type { ReactNode } from "react";
import { Link } from "react-router";
import type { BodyOf } from "../../api/client.ts";
import type { Memory } from "../../api/memory.ts";
import { revealed } from "../../lib/revealed.ts";
import { MEMORY_KINDS } from "../../model/memory.ts";
import { api } from "../api/client.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton } from "../components/dialog.tsx";
import { Filter, SearchBox } from "../components/filters.tsx";
import { choicesOf } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { UserLink } from "../components/links.tsx";
import { AgentPage } from "../components/one-agent.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Pager, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { formatCount } from "../lib/format.ts";
import { PROJECT_FLAG } from "../lib/project.ts";
import { useUrlState } from "../lib/url.ts";

const MOST_USERS = 15;

const erase = (agent: string, body: BodyOf<"POST /v1/agents/:agent/memories/erase">): Promise<unknown> =>
  api.call("POST /v1/agents/:agent/memories/erase", { params: { agent }, body });

function MemoriesLink({ id, children }: { id: string; children: ReactNode }): ReactNode {
  const { params, linkWith } = useUrlState();
  return (
    <Link to={linkWith({ q: id })} title={id} aria-current={params.q === id ? "true" : undefined}>
      {children}
    </Link>
  );
}

const COLUMNS: Column<Memory>[] = [
  {
    header: "User",
    cell: ({ user_id }) => (
      <span className="inline">
        <span className="cut">
          <MemoriesLink id={user_id}>{user_id}</MemoriesLink>
        </span>
      </span>
    ),
  },
  { header: "Kind", cell: ({ kind }) => <Badge>{kind}</Badge> },
  { header: "Memory", kind: "prose", cell: ({ content }) => <span className="as-typed">{revealed(content)}</span> },
  { header: "Stored", cell: ({ created_at }) => <Time at={created_at} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, agent, user_id }) => (
      <ConfirmButton
        calls="POST /v1/agents/:agent/memories/erase"
        label="Erase"
        title="Erase this memory"
        action={() => erase(agent, { id })}
      >
        The agent no longer recalls it for {user_id}. This cannot be undone.
      </ConfirmButton>
    ),
  },
];

function Users({ agent }: { agent: string }): ReactNode {
  const input = { params: { agent }, query: { limit: MOST_USERS } };
  const users = useRoute("GET /v1/agents/:agent/memories/users", input, FOLLOWING).data?.items;
  if (!users?.length) return null;
  return (
    <Card title="Users with the most" flush>
      <ol className="link-list">
        {users.map(({ user_id, memories }) => (
          <li key={user_id}>
            <MemoriesLink id={user_id}>
              <span className="grow cut">{user_id}</span> <span className="muted">{formatCount(memories)}</span>
            </MemoriesLink>
          </li>
        ))}
      </ol>
    </Card>
  );
}

function Memories({ agent }: { agent: string }): ReactNode {
  const { q, kind, cursor } = useUrlState().params;
  const user_id = q?.trim() || undefined;
  const query = { user_id, kind, cursor };
  const memories = useRoute("GET /v1/agents/:agent/memories", { params: { agent }, query }, FOLLOWING);
  const none = (
    <Empty title="No memories">
      {user_id ? (
        "A user is found by the whole id, such as telegram:12345."
      ) : (
        <p>
          An agent stores them through the memory plugin: <code>spanwheel connect openclaw --memory{PROJECT_FLAG}</code>
        </p>
      )}
    </Empty>
  );
  const whose = user_id ?? `every user of ${agent}`;
  return (
    <>
      <search className="row filters">
        <SearchBox label="A user's id" />
        <Filter name="kind" label="Kind" any="Any kind" choices={choicesOf(MEMORY_KINDS)} />
        {user_id && (
          <UserLink className="button" id={user_id} agent={agent}>
            Their activity
          </UserLink>
        )}
        {Boolean(memories.data?.items.length) && (
          <ConfirmButton
            calls="POST /v1/agents/:agent/memories/erase"
            label={user_id ? "Erase this user's" : "Erase all"}
            title={`Erase the memories of ${whose}`}
            className=""
            action={() => erase(agent, user_id ? { user_id } : { all: true })}
          >
            Memories of every kind go, and this cannot be undone. Recorded turns stay.
          </ConfirmButton>
        )}
      </search>
      <Loaded query={memories}>
        {({ items, next_cursor }) => (
          <div className="with-aside slim-aside">
            <div className="stack">
              <Card flush>
                <Table label="Memories" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={none} />
              </Card>
              <Pager next={next_cursor} />
            </div>
            <Users agent={agent} />
          </div>
        )}
      </Loaded>
    </>
  );
}

export const MemoriesPage = (): ReactNode => (
  <AgentPage title="Memories" lead="Each belongs to one user, takes effect at once, and reaches nobody else.">
    {(agent) => <Memories agent={agent} />}
  </AgentPage>
);
