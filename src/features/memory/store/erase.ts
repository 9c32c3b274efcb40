import { type RawBuilder, type SqlBool, sql } from "kysely";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import { removeFeedback } from "../../../storage/traces/assess.ts";
import { lockTurns } from "../../../storage/traces/turn-rows.ts";
import { idsOf } from "../lesson.ts";
import { removeLessons } from "./lesson-writer.ts";
import { removeMemories } from "./memories.ts";

/** A row is erased if it matches any list. */
export interface MemorySubject {
  /** Every agent when left out. */
  agent?: string;
  userIds?: string[];
  conversationIds?: string[];
  /** Conversations, of which only the rows without a user are meant. */
  unclaimedIn?: string[];
  traceIds?: string[];
  runIds?: string[];
}

interface ErasedMemory {
  memories: number;
  recalls: number;
  lessons: number;
  /** Written from what was erased, and kept because only an operator changes what a release serves. */
  served_lessons: string[];
}

async function conditionsOf(subject: MemorySubject): Promise<RawBuilder<SqlBool>[]> {
  const among = (column: string, values: string[] = []): Promise<RawBuilder<SqlBool>[]> =>
    inBatches(values, async (batch) => [sql<SqlBool>`${sql.ref(column)} in (${sql.join(batch)})`]);
  const unclaimed = await among("conversation_id", subject.unclaimedIn);
  return [
    ...unclaimed.map((condition) => sql<SqlBool>`(user_id is null and ${condition})`),
    ...(await among("user_id", subject.userIds)),
    ...(await among("conversation_id", subject.conversationIds)),
    ...(await among("trace_id", subject.traceIds)),
    ...(await among("run_id", subject.runIds)),
  ];
}

/** Removes what users, conversations, traces or runs left among memories, recalls and lessons. */
export async function eraseMemory(engine: Engine, tx: Db, subject: MemorySubject): Promise<ErasedMemory> {
  const { agent, traceIds = [] } = subject;
  // Indexing changes recalls while it holds this lock, so it is taken before any of them is.
  await lockTurns(engine, tx);
  const erased: ErasedMemory = { memories: 0, recalls: 0, lessons: 0, served_lessons: [] };
  const ofAgent = agent === undefined ? sql<SqlBool>`1 = 1` : sql<SqlBool>`agent = ${agent}`;
  const lessonsOfAgent = tx.selectFrom("lessons").select("id").where(ofAgent);
  const removeRecalls = async (condition: RawBuilder<SqlBool>): Promise<void> => {
    const { numDeletedRows } = await tx.deleteFrom("recalls").where(condition).where(ofAgent).executeTakeFirstOrThrow();
    erased.recalls += Number(numDeletedRows);
  };

  const written = new Set<string>();
  for (const condition of await conditionsOf(subject)) {
    erased.memories += await removeMemories(engine, tx, (eb) => eb.and([condition, ofAgent]));
    await removeRecalls(condition);
    const links = await tx
      .deleteFrom("lesson_evidence")
      .where(condition)
      .where("lesson_id", "in", lessonsOfAgent)
      .returning(["lesson_id", "id", "is_source"])
      .execute();
    // Where the rated turn was never recorded, only the link knows whose correction this is.
    await removeFeedback(engine, tx, idsOf(links));
    for (const { lesson_id, is_source } of links) if (is_source) written.add(lesson_id);
  }
  // A recall that named no trace knows it only through the turn that it was tied to.
  await inBatches(traceIds, async (batch) => [
    await removeRecalls(sql`substr(trajectory_id, 1, 32) in (${sql.join(batch)})`),
  ]);

  erased.lessons = await removeLessons(engine, tx, [...written]);
  const kept = await inBatches([...written], (batch) => lessonsOfAgent.where("id", "in", batch));
  return { ...erased, served_lessons: idsOf(kept) };
}

/** For retention by age. Lessons keep their counts, and memories outlive the turns that they were made in. */
export async function expireRecalls(tx: Db, before: Date): Promise<number> {
  const old = tx.deleteFrom("recalls").where("at", "<", before.getTime());
  return Number((await old.executeTakeFirstOrThrow()).numDeletedRows);
}
