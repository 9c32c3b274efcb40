import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import { isoOf } from "../../../lib/time.ts";
import { hashOf } from "../../../model/hash.ts";
import type { Memory } from "../../../model/memory.ts";
import { writeAudit } from "../../../storage/audit.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { MEMORY_SEARCH } from "../../../storage/memory-tables.ts";
import { pageOf } from "../../../storage/pages.ts";
import type { Tables } from "../../../storage/tables.ts";
import type { MemoryStore, Owner } from "../stores.ts";
import { keysOf, matchesOf } from "./rows.ts";
import { indexMemories, type MemoryRow, memoryScope, wordsOfUser } from "./search.ts";

type Condition = (eb: ExpressionBuilder<Tables, "memories">) => Expression<SqlBool>;

const memoryOf = ({ id, agent, user_id, kind, content, created_at }: MemoryRow): Memory => ({
  id,
  agent,
  user_id,
  kind,
  content,
  created_at: isoOf(created_at),
});

export const fingerprintOf = (content: string): string =>
  hashOf(content.normalize().toLowerCase().replace(/\s+/g, " ").replace(/[.!]$/, ""));

const matching =
  ({ agents, user_id, id, kind }: Partial<Owner & Pick<Memory, "id" | "kind">>): Condition =>
  (eb) =>
    eb.and([eb.and({ user_id, id, kind }), ...(agents ? [eb("agent", "in", agents)] : [])]);

export async function removeMemories(engine: Engine, tx: Db, condition: Condition): Promise<number> {
  const removed = await tx.deleteFrom("memories").where(condition).returning("key").execute();
  await engine.rankedIndex(MEMORY_SEARCH).remove(tx, keysOf(removed));
  return removed.length;
}

export function memoryStore(engine: Engine): MemoryStore {
  const { reader, writer } = engine;
  const memories = reader.selectFrom("memories").selectAll();
  return {
    list: (filter, page) => pageOf(memories.where(matching(filter)), page, memoryOf),
    async search({ agents, user_id }, words, limit) {
      const scopes = agents.map((agent) => memoryScope(agent, user_id));
      const hits = await engine
        .rankedIndex(MEMORY_SEARCH)
        .search(reader, { scopes, words: wordsOfUser(user_id, words), limit });
      // The owner is checked again, as the key of a memory that was just forgotten can be given to another's.
      const owned = memories.where(matching({ agents, user_id }));
      return matchesOf(hits, (keys) => owned.where("key", "in", keys).execute(), memoryOf);
    },
    async users(agent, limit) {
      const rows = await reader
        .selectFrom("memories")
        .select((eb) => ["user_id", eb.fn.countAll<number>().as("memories"), eb.fn.max("created_at").as("last_at")])
        .where("agent", "=", agent)
        .groupBy("user_id")
        .orderBy("memories", "desc")
        .orderBy("user_id")
        .limit(limit)
        .execute();
      return rows.map((row) => ({ ...row, last_at: isoOf(row.last_at) }));
    },
    add: (memory, { agents, cap }) =>
      engine.exclusively(`memories:${memory.user_id}`, async (tx) => {
        const owned = tx.selectFrom("memories").where(matching({ agents, user_id: memory.user_id }));
        const fingerprint = fingerprintOf(memory.content);
        const same = await owned.select("key").where("fingerprint", "=", fingerprint).executeTakeFirst();
        if (same) {
          const renamed = tx.updateTable("memories").set({ kind: memory.kind }).where("key", "=", same.key);
          return (await renamed.returningAll().execute()).map(memoryOf)[0];
        }
        const { count } = await owned.select((eb) => eb.fn.countAll<number>().as("count")).executeTakeFirstOrThrow();
        if (count >= cap) return undefined;
        const rows = await tx
          .insertInto("memories")
          .values({ ...memory, fingerprint, created_at: Date.parse(memory.created_at) })
          .returningAll()
          .execute();
        await indexMemories(engine, tx, rows);
        return rows.map(memoryOf)[0];
      }),
    remove: (filter, audit) =>
      writer.transaction().execute(async (tx) => {
        const removed = await removeMemories(engine, tx, matching(filter));
        if (audit && removed > 0) await writeAudit(tx, { ...audit, details: { removed } });
        return removed;
      }),
  };
}
