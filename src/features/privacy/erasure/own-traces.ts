// Finds the traces of a conversation or a user.

import type { TurnSummary } from "../../../analysis/summary.ts";
import { personOf, senderOf } from "../../../model/users.ts";
import type { Db } from "../../../storage/engine.ts";
import { findMentions, turnsIn, turnsWith } from "../../../storage/traces/find.ts";
import { isAmong, isUnder, type Sought } from "./person.ts";

/** The id of a conversation or a run, which is unique only under its agent. */
export interface AgentsId {
  agent: string;
  id: string;
}

export interface OwnTraces {
  /** Those that name the subject. */
  named: string[];
  /** Those that the named ones, or a user's memories and recalls, lead to. */
  implied: string[];
  /** A user's, where also what names no user is theirs. */
  conversations: AgentsId[];
  runs: AgentsId[];
  isOwn(turn: TurnSummary): boolean;
}

type Placed = { agent: string; conversation_id: string | null; run_id: string | null };

const keyOf = (agent: string, id: string | null): string => JSON.stringify([agent, id]);

function idsOf(rows: Placed[], column: "conversation_id" | "run_id"): Map<string, AgentsId> {
  return new Map(rows.flatMap(({ agent, [column]: id }) => (id === null ? [] : [[keyOf(agent, id), { agent, id }]])));
}

const bareIds = (ids: Map<string, AgentsId>): string[] => [...new Set(ids.values().map(({ id }) => id))];
const tracesOf = (rows: { trace_id: string | null }[]): string[] => [
  ...new Set(rows.flatMap(({ trace_id }) => trace_id ?? [])),
];

/** An agent that remembers or recalls for a user thereby says whose turn it is, even if its spans do not. */
async function originsOf(db: Db, { names, agent }: Sought): Promise<(Placed & { trace_id: string | null })[]> {
  const columns = ["agent", "conversation_id", "run_id", "trace_id"] as const;
  const rows = await db
    .selectFrom("memories")
    .select(columns)
    .where("user_id", "in", names)
    .$castTo<Placed & { trace_id: string | null }>()
    .union(db.selectFrom("recalls").select(columns).where("user_id", "in", names))
    .execute();
  return rows.filter((row) => (agent ?? row.agent) === row.agent);
}

async function ofUser(db: Db, user: Sought): Promise<OwnTraces> {
  const { names, places } = user;
  const ids = [...new Set([...names, ...names.map(senderOf)])];
  const isNamed = ({ channel, user_id }: TurnSummary): boolean =>
    user_id !== null && names.includes(personOf(channel, user_id));
  const isUnclaimed = ({ channel, user_id }: TurnSummary): boolean =>
    user_id === null || (channel === null && ids.includes(user_id));
  const isOwn = (turn: TurnSummary): boolean => isUnder(user, turn) && (isNamed(turn) || isUnclaimed(turn));

  const turns = (await turnsWith(db, "user_id", ids)).filter((turn) => isUnder(user, turn) && isNamed(turn));
  const mentions = (await findMentions(db, "user", ids)).filter(
    ({ channel, id, agent }) => names.includes(personOf(channel, id)) && isAmong(places, agent),
  );
  const origins = await originsOf(db, user);
  const seen = [...turns, ...origins, ...(await turnsIn(db, tracesOf([...mentions, ...origins]))).filter(isOwn)];
  const [conversations, runs] = [idsOf(seen, "conversation_id"), idsOf(seen, "run_id")];

  const talk = await turnsWith(db, "conversation_id", bareIds(conversations));
  const shared = new Set(talk.flatMap((turn) => (isNamed(turn) || isUnclaimed(turn) ? [] : turn.conversation_id)));
  // A conversation that is the user's alone goes on under the agent that it is handed to.
  const inTalk = talk.filter(
    (turn) =>
      isOwn(turn) && (conversations.has(keyOf(turn.agent, turn.conversation_id)) || !shared.has(turn.conversation_id)),
  );
  const inRuns = (await turnsWith(db, "run_id", bareIds(idsOf(origins, "run_id")))).filter(
    (turn) => isOwn(turn) && runs.has(keyOf(turn.agent, turn.run_id)),
  );
  const recalledIn = (await turnsIn(db, tracesOf(origins))).filter(isOwn);
  const turnless = (await findMentions(db, "conversation", bareIds(conversations))).filter(
    ({ id, agent }) => !shared.has(id) && isAmong(places, agent),
  );

  const named = tracesOf([...turns, ...mentions]);
  const implied = new Set(tracesOf([...inTalk, ...inRuns, ...recalledIn, ...turnless])).difference(new Set(named));
  return {
    named,
    implied: [...implied],
    conversations: [...idsOf([...seen, ...inTalk], "conversation_id").values()],
    runs: [...runs.values()],
    isOwn,
  };
}

export async function findOwnTraces(db: Db, sought: Sought): Promise<OwnTraces> {
  const { type, id, places } = sought;
  if (type === "user") return ofUser(db, sought);
  const nothingElse = { implied: [], conversations: [], runs: [] };
  if (type === "trace") return { ...nothingElse, named: [id], isOwn: () => true };
  const isOwn = (turn: TurnSummary): boolean => turn.conversation_id === id && isUnder(sought, turn);
  const turns = (await turnsWith(db, "conversation_id", [id])).filter(isOwn);
  const mentions = (await findMentions(db, type, [id])).filter((mention) => isAmong(places, mention.agent));
  return { ...nothingElse, named: tracesOf([...turns, ...mentions]), isOwn };
}
