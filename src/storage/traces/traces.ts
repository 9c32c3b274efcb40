import { changeTraces, countOf, type Db, type Engine, inBatches } from "../engine.ts";
import type { Derivation, SpanStore } from "../span-store.ts";
import { readState } from "../state.ts";
import { appendArrivals } from "./append.ts";
import { readChunks, traceSizes } from "./chunks.ts";
import { writeDerived } from "./derived.ts";
import { keepOutErased } from "./keep-out.ts";

const STALE_BATCH_TRACES = 200;
const STALE_BATCH_BYTES = 2 * 1024 * 1024;

/** Records which revision each trace's turns will come from, and returns the traces for which that is no step back. */
async function claimTraces(
  tx: Db,
  derivations: Derivation[],
  generation: number,
): Promise<{ key: number; trace_id: string }[]> {
  const claimed = [];
  for (const [revision, group] of Map.groupBy(derivations, ({ revision }) => revision)) {
    const rows = await inBatches(group, (batch) =>
      tx
        .updateTable("traces")
        .set((eb) => ({
          derived_revision: revision,
          generation: eb.case().when("revision", "=", revision).then(eb.lit(generation)).else(eb.lit(0)).end(),
        }))
        .where(
          "trace_id",
          "in",
          batch.map(({ traceId }) => traceId),
        )
        .where("derived_revision", "<=", revision)
        .returning(["key", "trace_id"]),
    );
    claimed.push(rows);
  }
  return claimed.flat();
}

export function traceStore(engine: Engine): SpanStore {
  const { reader } = engine;
  return {
    append: (arrivals) => appendArrivals(engine, arrivals),

    read: (traceIds) => readChunks(reader, traceIds),

    async stale(generation, except = []) {
      const rows = await reader
        .selectFrom("traces")
        .select(["key", "trace_id", "revision", "generation", "received_at"])
        .where("generation", "<", generation)
        .$if(except.length > 0, (query) => query.where("trace_id", "not in", except))
        .orderBy("generation")
        .limit(STALE_BATCH_TRACES + 1)
        .execute();
      const sizes = await traceSizes(
        reader,
        rows.map(({ key }) => key),
      );
      // Those that waited longest go first, so that a large trace which keeps growing cannot fill every batch.
      rows.sort((a, b) => a.generation - b.generation || a.received_at - b.received_at);
      const batch = [];
      let bytes = 0;
      for (const { key, trace_id, revision } of rows.slice(0, STALE_BATCH_TRACES)) {
        if (bytes >= STALE_BATCH_BYTES) break;
        bytes += sizes.get(key)?.sent ?? 0;
        batch.push({ traceId: trace_id, revision });
      }
      return { batch, hasMore: batch.length < rows.length };
    },

    countStale: (generation) => countOf(reader.selectFrom("traces").where("generation", "<", generation)),

    async hasUnread() {
      const { adopted_generation } = await readState(reader);
      const unread = reader.selectFrom("traces").select("key").where("generation", "<", adopted_generation);
      return (await unread.limit(1).execute()).length > 0;
    },

    async countOutdated(version) {
      const { generation, derivation_version } = await readState(reader);
      const all = reader.selectFrom("traces");
      return countOf(
        derivation_version < version ? all : all.where("generation", ">", 0).where("generation", "<", generation),
      );
    },

    replaceTurns: (derivations, generation) =>
      changeTraces(engine, async (tx) => {
        // Only the whole trace may show that it is an erased user's.
        await keepOutErased(engine, tx, derivations);
        const byId = new Map(derivations.map((derivation) => [derivation.traceId, derivation]));
        const claimed = await claimTraces(tx, derivations, generation);
        const derived = new Map(claimed.map(({ key, trace_id }) => [key, byId.get(trace_id) as Derivation]));
        await writeDerived(engine, tx, derived, [...derived.keys()]);
      }),

    async lastArrival() {
      const { last } = await reader
        .selectFrom("traces")
        .select((eb) => eb.fn.max<number | null>("received_at").as("last"))
        .executeTakeFirstOrThrow();
      return last === null ? null : new Date(last);
    },
  };
}
