import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import type { Origin } from "../../../api/lessons.ts";
import { Memory } from "../../../api/memory.ts";
import { isoOf } from "../../../lib/time.ts";
import type { AuditEntry } from "../../../model/audit.ts";
import { hashOf } from "../../../model/hash.ts";
import { writeAudit } from "../../../storage/audit.ts";
import { countOf, type Db, type Engine } from "../../../storage/engine.ts";
import { MEMORY_SEARCH } from "../../../storage/memory-tables.ts";
import { type Page, type PageRequest, pageOf } from "../../../storage/pages.ts";
import type { Tables } from "../../../storage/tables.ts";
import { indexMemories, keysOf, type MemoryRow, matchesOf, memoryScope, wordsOfUser } from "./search.ts";

type Filter = { agents: string[] } & Partial<Pick<Memory, "id" | "user_id" | "kind">>;
type Condition = (eb: ExpressionBuilder<Tables, "memories">) => Expression<SqlBool>;

const memoryOf = (row: MemoryRow): Memory => Memory.parse({ ...row, created_at: isoOf(row.created_at) });

export const fingerprintOf = (content: string): string =>
  hashOf(content.normalize().toLowerCase().replace(/\s+/g, " ").replace(/[.!]$/, ""));

const matching =
  ({ agents, user_id, id, kind }: Filter): Condition =>
  (eb) =>
    eb.and([eb.and({ user_id, id, kind }), eb("agent", "in", agents)]);

export async function removeMemories(engine: Engine, tx: Db, condition: Condition): Promise<number> {
  const removed = await tx.deleteFrom("memories").where(condition).returning("key").execute();
  await engine.rankedIndex(MEMORY_SEARCH).remove(tx, keysOf(removed));
  return removed.length;
}

export class MemoryStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  list(filter: Filter, page: PageRequest): Promise<Page<Memory>> {
    return pageOf(this.#engine.reader.selectFrom("memories").selectAll().where(matching(filter)), page, memoryOf);
  }

  /** One user's memories with any of the words, best first. */
  async search(agents: string[], user_id: string, words: string[], limit: number): Promise<Memory[]> {
    const { reader } = this.#engine;
    const scopes = agents.map((agent) => memoryScope(agent, user_id));
    const query = { scopes, words: wordsOfUser(user_id, words), limit };
    const hits = await this.#engine.rankedIndex(MEMORY_SEARCH).search(reader, query);
    // The owner is checked again, as the key of a memory that was just forgotten can be given to another's.
    const owned = reader.selectFrom("memories").selectAll().where(matching({ agents, user_id }));
    const matches = await matchesOf(hits, (keys) => owned.where("key", "in", keys).execute(), memoryOf);
    return matches.map(({ item }) => item);
  }

  async users(agent: string, limit: number): Promise<{ user_id: string; memories: number; last_at: string }[]> {
    const rows = await this.#engine.reader
      .selectFrom("memories")
      .select((eb) => ["user_id", eb.fn.countAll<number>().as("memories"), eb.fn.max("created_at").as("last_at")])
      .where("agent", "=", agent)
      .groupBy("user_id")
      .orderBy("memories", "desc")
      .orderBy("user_id")
      .limit(limit)
      .execute();
    return rows.map((row) => ({ ...row, last_at: isoOf(row.last_at) }));
  }

  /** Gives the user's memory with the same content instead, if one of `agents` has it, and undefined at the cap. */
  add(memory: Omit<Memory, "created_at"> & Origin, agents: string[], cap: number): Promise<Memory | undefined> {
    return this.#engine.exclusively(`memories:${memory.user_id}`, async (tx) => {
      const owned = tx.selectFrom("memories").where(matching({ agents, user_id: memory.user_id }));
      const fingerprint = fingerprintOf(memory.content);
      const same = await owned.select("key").where("fingerprint", "=", fingerprint).executeTakeFirst();
      if (same) {
        const renamed = tx.updateTable("memories").set({ kind: memory.kind }).where("key", "=", same.key);
        return (await renamed.returningAll().execute()).map(memoryOf)[0];
      }
      if ((await countOf(owned)) >= cap) return undefined;
      const values = { ...memory, fingerprint, created_at: Date.now() };
      const rows = await tx.insertInto("memories").values(values).returningAll().execute();
      await indexMemories(this.#engine, tx, rows);
      return rows.map(memoryOf)[0];
    });
  }

  /** Says how many went. The audit entry is written if any did. */
  remove(filter: Filter, audit?: AuditEntry): Promise<number> {
    return this.#engine.writer.transaction().execute(async (tx) => {
      const removed = await removeMemories(this.#engine, tx, matching(filter));
      if (audit && removed > 0) await writeAudit(tx, { ...audit, details: { removed } });
      return removed;
    });
  }

  /** Also leaves no copy in the files. */
  async erase(filter: Filter, audit: AuditEntry): Promise<number> {
    const removed = await this.remove(filter, audit);
    await this.#engine.wipe();
    return removed;
  }
}
