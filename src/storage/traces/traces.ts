import { randomInt, randomUUID } from "node:crypto";
import { sql } from "kysely";
import { countOf, type Engine } from "../engine.ts";
import type { SpanStore } from "../span-store.ts";
import { readState } from "../state.ts";
import { appendArrivals } from "./append.ts";
import { readChunks, readPacked } from "./chunks.ts";
import { addText, extendTurns, replaceTurns } from "./indexing.ts";
import { backlogOf, findStale } from "./stale.ts";

export function traceStore(engine: Engine): SpanStore {
  const { reader } = engine;
  const receiver = { id: randomInt(2 ** 31), startedAt: Date.now() };
  const traces = reader.selectFrom("traces");
  const countStale = (generation: number): Promise<number> => countOf(traces.where("generation", "<", generation));
  /** A late span for a trace in ClickHouse must not hold up all others while that is away. */
  const orOutOfReach = async (except: string[]): Promise<string[]> => [
    ...except,
    ...((await engine.warehouse?.outOfReach()) ?? []),
  ];
  return {
    id: randomUUID(),
    append: (arrivals) => appendArrivals(engine, arrivals, receiver.id),
    read: (traceIds) => readChunks(engine, reader, traceIds),
    readPacked: (wanted) => readPacked(engine, reader, wanted),
    stale: async (cause, query) =>
      findStale(
        reader,
        cause,
        query.urgency === "all" ? query : { ...query, except: await orOutOfReach(query.except) },
        receiver,
      ),
    backlog: async (except) => backlogOf(reader, await orOutOfReach(except)),
    replaceTurns: (derivations, generation) => replaceTurns(engine, derivations, generation),
    extendTurns: (parts, generation) => extendTurns(engine, parts, generation),
    addText: (derivations, generation) => addText(engine, derivations, generation),
    countStale,

    async countUnsearched(generation) {
      const lacking = traces.where("redo_at", "is not", null).where(sql`generation + 0`, ">=", generation);
      return (await countStale(generation)) + (await countOf(lacking));
    },

    async hasUnread() {
      const { adopted_generation } = await readState(reader);
      const any = traces.select("key").limit(1);
      const extended = any.where("redo_at", "is not", null).where("open_generation", "is not", null);
      return Boolean(
        (await any.where("generation", "<", adopted_generation).executeTakeFirst()) ??
          (await extended.executeTakeFirst()),
      );
    },

    async countOutdated(version) {
      const { generation, derivation_version } = await readState(reader);
      return countOf(
        derivation_version < version ? traces : traces.where("generation", ">", 0).where("generation", "<", generation),
      );
    },

    async lastArrival() {
      const { last } = await reader
        .selectFrom("traces")
        .select((eb) => eb.fn.max<number | null>("received_at").as("last"))
        .executeTakeFirstOrThrow();
      return last === null ? null : new Date(last);
    },
  };
}
