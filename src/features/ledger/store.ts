import type { Selectable } from "kysely";
import type { LedgerEntry, Source, TrainedModel } from "../../api/ledger.ts";
import type { Task } from "../../api/tasks.ts";
import { isoOf } from "../../lib/time.ts";
import { writeAudit } from "../../storage/audit.ts";
import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import { type Page, type PageRequest, pageOf } from "../../storage/pages.ts";
import type { Tables } from "../../storage/tables.ts";
import { type SourceRow, touching } from "./sources.ts";

export type NewEntry = Pick<LedgerEntry, "id" | "kind" | "name" | "agent" | "created_by">;

interface EntryFilter {
  agent?: string;
  trajectory_id?: string;
  weights_digest?: string;
}

export interface LedgerStore {
  /** Call it before the text leaves. It makes the entry if that is new, and a source that comes again counts once. */
  record(entry: NewEntry, sources: SourceRow[]): Promise<void>;
  get(id: string): Promise<LedgerEntry | undefined>;
  list(filter: EntryFilter, page: PageRequest): Promise<Page<LedgerEntry>>;
  sources(id: string, page: { limit: number; cursor?: string }): Promise<Page<Source>>;
  /** The model learned from this entry, and from all that the weights in `base` had learned from. */
  link(id: string, model: TrainedModel, actor: string, base?: string | null): Promise<void>;
  /** Tells the tasks that these weights have seen, so that they prove nothing about them. */
  seenBy(weightsDigest: string): Promise<(task: Task) => boolean>;
}

export interface LedgerStores {
  ledger: LedgerStore;
}

async function withModels(db: Db, rows: Selectable<Tables["ledger_entries"]>[]): Promise<LedgerEntry[]> {
  const links = await inBatches(
    rows.map(({ id }) => id),
    (ids) => db.selectFrom("ledger_models").selectAll().where("entry_id", "in", ids).orderBy("name"),
  );
  const models = Map.groupBy(links, ({ entry_id }) => entry_id);
  return rows.map(({ key, ...row }) => ({
    ...row,
    created_at: isoOf(row.created_at),
    models: (models.get(row.id) ?? []).map(({ entry_id, ...model }) => model),
  }));
}

export const readEntries = async (db: Db, ids: string[]): Promise<LedgerEntry[]> =>
  withModels(db, await inBatches(ids, (some) => db.selectFrom("ledger_entries").selectAll().where("id", "in", some)));

export function ledgerStore({ reader, writer }: Engine): LedgerStore {
  const entriesOf = (db: Db, weightsDigest: string) =>
    db.selectFrom("ledger_models").select("entry_id").where("weights_digest", "=", weightsDigest);

  return {
    record: (entry, sources) =>
      writer.transaction().execute(async (tx) => {
        await tx
          .insertInto("ledger_entries")
          .values({ ...entry, created_at: Date.now(), sources: 0, erased: 0 })
          .onConflict((conflict) => conflict.doNothing())
          .execute();
        const added = await inBatches(sources, (some) =>
          tx
            .insertInto("ledger_sources")
            .values(some.map((source) => ({ ...source, entry_id: entry.id })))
            .onConflict((conflict) => conflict.doNothing())
            .returning("id"),
        );
        await tx
          .updateTable("ledger_entries")
          .set((eb) => ({ sources: eb("sources", "+", added.length) }))
          .where("id", "=", entry.id)
          .execute();
      }),

    get: async (id) => (await readEntries(reader, [id]))[0],

    async list({ agent, trajectory_id, weights_digest }, request) {
      let entries = reader.selectFrom("ledger_entries").selectAll();
      if (agent !== undefined) entries = entries.where("agent", "=", agent);
      if (weights_digest) entries = entries.where("id", "in", entriesOf(reader, weights_digest));
      if (trajectory_id) {
        const holding = reader.selectFrom("ledger_sources").select("entry_id").where("id", "=", trajectory_id);
        entries = entries.where("id", "in", holding);
      }
      const page = await pageOf(entries, request, (row) => row);
      return { ...page, items: await withModels(reader, page.items) };
    },

    async sources(id, { limit, cursor = "" }) {
      const rest = reader.selectFrom("ledger_sources").where("entry_id", "=", id).where("id", ">", cursor);
      const rows = await rest
        .select(["id", "agent"])
        .orderBy("id")
        .limit(limit + 1)
        .execute();
      return { items: rows.slice(0, limit), next_cursor: (rows.length > limit && rows[limit - 1]?.id) || null };
    },

    link: (id, model, actor, base) =>
      writer.transaction().execute(async (tx) => {
        const entries = [{ entry_id: id }, ...(base ? await entriesOf(tx, base).execute() : [])];
        const added = await tx
          .insertInto("ledger_models")
          .values(entries.map((entry) => ({ ...entry, ...model })))
          .onConflict((conflict) => conflict.doNothing())
          .returning("entry_id")
          .execute();
        const { agent, ...details } = model;
        if (added.length > 0) await writeAudit(tx, { actor, action: "ledger.model", agent, subject: id, details });
      }),

    async seenBy(weightsDigest) {
      const sources = reader.selectFrom("ledger_sources").where("entry_id", "in", entriesOf(reader, weightsDigest));
      return touching(await sources.selectAll().execute());
    },
  };
}
