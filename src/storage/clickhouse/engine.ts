// PostgreSQL with ClickHouse beside it. Start reading at turn-outbox.ts for turns, and at bodies.ts for spans.
import { sql } from "kysely";
import type { Job } from "../../lib/jobs.ts";
import type { Db, Engine, Neighbours } from "../engine.ts";
import { TURN_SEARCH } from "../traces/turn-rows.ts";
import type { Warehouse } from "../warehouse.ts";
import { movedBodies } from "./bodies.ts";
import { type ClickHouse, connect } from "./client.ts";
import { isLinked, link } from "./link.ts";
import { holdBodies } from "./lock.ts";
import { moveBodies } from "./moving.ts";
import { isTurnToPurge, purge } from "./purge.ts";
import { talliesIn } from "./tallies.ts";
import { outboxFor, queueRefresh, type Ship, turnShipper } from "./turn-outbox.ts";
import { listIn, sourceIn } from "./turns.ts";

const SHIP_MS = 1000;
/** How long a read ships what is waiting, before it gives up. */
const PATIENCE_MS = 10_000;
const [QUIET_MS, MOVE_MS, PURGE_MS] = [5 * 60_000, 60_000, 5 * 60_000];

function jobsOf(postgres: Engine, clickhouse: ClickHouse, ship: Ship): Job[] {
  const job = (task: string, step: Job["step"]): Job => ({
    task,
    step: (signal) => step(signal).catch((error) => (signal.aborted ? 0 : Promise.reject(error))),
  });
  return [
    job("copy turns to ClickHouse", (signal) => ship(signal).then(() => SHIP_MS)),
    job("move spans to ClickHouse", async (signal) =>
      (await moveBodies(postgres, clickhouse, QUIET_MS, signal)) ? 0 : MOVE_MS,
    ),
    job("delete from ClickHouse", async (signal) => {
      if (await isTurnToPurge(postgres.writer, PURGE_MS)) await purge(postgres, clickhouse, signal);
      return MOVE_MS;
    }),
  ];
}

/** The copied rows bring their own keys, which rows that this store once had and deleted may have had too. */
async function refill(tx: Db, clickhouse: ClickHouse): Promise<void> {
  await sql`truncate turn_outbox, dropped_bodies`.execute(tx);
  for (const table of ["spanwheel_turns", "spanwheel_bodies", "spanwheel_dropped_bodies"])
    await clickhouse.run(sql`truncate table ${sql.table(table)}`);
  await sql`insert into turn_outbox (key, words) select key, '' from turns order by key`.execute(tx);
}

function warehouseOf(postgres: Engine, clickhouse: ClickHouse, ship: Ship): Warehouse {
  const shipped = (): Promise<void> => ship(AbortSignal.timeout(PATIENCE_MS));
  const [list, tallies] = [listIn(clickhouse), talliesIn(clickhouse)];
  const source = sourceIn(clickhouse);
  return {
    list: (...asked) => shipped().then(() => list(...asked)),
    tallies: (...asked) => shipped().then(() => tallies(...asked)),
    source: { ...source, rows: (query) => shipped().then(() => source.rows(query)) },
    refresh: queueRefresh,
    ...movedBodies(postgres, clickhouse),
    async moveSpans(quietMs) {
      while (await moveBodies(postgres, clickhouse, quietMs));
    },
    keepFor: holdBodies,
    refill: (tx) => refill(tx, clickhouse),
    jobs: jobsOf(postgres, clickhouse, ship),
  };
}

/** A project's database is named after that of `default`. */
function neighboursOf({ neighbours }: Engine, clickhouse: ClickHouse, url: string): Neighbours {
  const nameOf = (id: string): string => `${decodeURIComponent(new URL(url).pathname.slice(1)) || "default"}_${id}`;
  async function attach(id: string, postgres: Engine): Promise<Engine> {
    try {
      // Also for a project from before ClickHouse was added.
      if (!(await isLinked(postgres))) await clickhouse.run(sql`create database if not exists ${sql.id(nameOf(id))}`);
      return await withClickHouse(postgres, Object.assign(new URL(url), { pathname: nameOf(id) }).href);
    } catch (error) {
      await postgres.close();
      throw error;
    }
  }
  return {
    create: async (id) => attach(id, await neighbours.create(id)),
    open: async (id) => attach(id, await neighbours.open(id)),
    async drop(id) {
      await neighbours.drop(id);
      await clickhouse.run(sql`drop database if exists ${sql.id(nameOf(id))} sync`);
    },
  };
}

export async function withClickHouse(postgres: Engine, url: string): Promise<Engine> {
  const connection = connect(url);
  const clickhouse = await link(postgres, connection).catch((error) =>
    connection.close().then(() => Promise.reject(error)),
  );
  const ship = turnShipper(postgres, clickhouse);
  async function close(): Promise<void> {
    await Promise.all([postgres.close(), connection.close()]);
  }
  return {
    ...postgres,
    neighbours: neighboursOf(postgres, clickhouse, url),
    warehouse: warehouseOf(postgres, clickhouse, ship),
    textIndex: (name) => (name === TURN_SEARCH ? outboxFor(postgres.textIndex(name)) : postgres.textIndex(name)),
    async wipe() {
      await ship();
      await purge(postgres, clickhouse);
      return false;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
