import { sql } from "kysely";
import type { Erased } from "../../../api/privacy.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { eraseMemory, type MemorySubject } from "../../memory/index.ts";
import type { Holdings } from "./holdings.ts";
import type { Sought } from "./person.ts";

type Forgotten = Pick<Erased, "memories" | "lessons" | "served_lessons">;

/** OpenClaw's memories know their run and not their trace, and only an agent makes a run's id unique. */
function scopesOf({ type, agent, names, namespace }: Sought, { own, traceIds, turns }: Holdings): MemorySubject[] {
  const runs = [...Map.groupBy(turns, (turn) => turn.agent)].map(([agent, ofAgent]) => ({
    agent,
    runIds: ofAgent.flatMap(({ run_id }) => run_id ?? []),
  }));
  const talks = [...Map.groupBy(own.conversations, (talk) => talk.agent)].map(([agent, ofAgent]) => ({
    agent,
    unclaimedIn: ofAgent.map(({ id }) => id),
  }));
  const users = type === "user" ? (namespace ?? [undefined]).map((agent) => ({ agent, userIds: names })) : [];
  return [{ traceIds }, { agent, conversationIds: type === "conversation" ? names : [] }, ...runs, ...talks, ...users];
}

export async function forget(engine: Engine, tx: Db, subject: Sought, holdings: Holdings): Promise<Forgotten> {
  const total: Forgotten = { memories: 0, lessons: 0, served_lessons: [] };
  for (const scope of scopesOf(subject, holdings)) {
    const { memories, lessons, served_lessons } = await eraseMemory(engine, tx, scope);
    total.memories += memories;
    total.lessons += lessons;
    total.served_lessons = [...new Set([...total.served_lessons, ...served_lessons])];
  }
  return total;
}

export const previewForgetting = (engine: Engine, subject: Sought, holdings: Holdings): Promise<Forgotten> =>
  engine.writer.transaction().execute(async (tx) => {
    await sql`savepoint preview`.execute(tx);
    const forgotten = await forget(engine, tx, subject, holdings);
    await sql`rollback to savepoint preview`.execute(tx);
    return forgotten;
  });
