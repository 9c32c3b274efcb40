// Deleted rows linger in the search indexes, in free pages, in the unused part of other pages, and in the log.
import { execFile } from "node:child_process";
import { extname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { oneAtATime } from "../../lib/one-at-a-time.ts";
import type { Db } from "../engine.ts";

const CLEAR_GAPS = fileURLToPath(new URL(`./clear-gaps${extname(import.meta.url)}`, import.meta.url));
const PAGES_PER_COMMIT = 500;
const [CHECKPOINT_PATIENCE_MS, CHECKPOINT_PAUSE_MS] = [3000, 50];

/** Gives false when there was nothing to merge. A negative number of pages begins to merge all segments into one. */
const merge = (db: Db, name: string, pages: number): Promise<boolean> =>
  db.transaction().execute(async (tx) => {
    const changes = async (): Promise<number> =>
      (await sql<{ count: number }>`select total_changes() as count`.execute(tx)).rows[0]?.count ?? 0;
    const before = await changes();
    const table = sql.table(name);
    await sql`insert into ${table} (${table}, rank) values ('merge', ${sql.lit(pages)})`.execute(tx);
    return (await changes()) - before > 1;
  });

/** A removed entry is only marked until its segment is rewritten, and a merge under way may have copied it. */
async function mergeSearchIndexes(db: Db): Promise<void> {
  const { rows } = await sql<{ name: string }>`select name from pragma_table_list where type = 'virtual'`.execute(db);
  for (const { name } of rows) {
    while (await merge(db, name, PAGES_PER_COMMIT));
    await merge(db, name, -PAGES_PER_COMMIT);
    while (await merge(db, name, PAGES_PER_COMMIT));
  }
}

async function dropFreePages(db: Db): Promise<void> {
  const { rows } = await sql<{ freelist_count: number }>`pragma freelist_count`.execute(db);
  for (let left = rows[0]?.freelist_count ?? 0; left > 0; left -= PAGES_PER_COMMIT)
    await sql`pragma incremental_vacuum(${sql.lit(PAGES_PER_COMMIT)})`.execute(db);
}

/** SQLite waits for readers, but gives up at once while another process checkpoints. */
async function emptyLog(db: Db): Promise<void> {
  const deadline = performance.now() + CHECKPOINT_PATIENCE_MS;
  while ((await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db)).rows[0]?.busy) {
    if (performance.now() > deadline)
      throw new Refusal("unavailable", "a long read, such as a backup, keeps deleted data in the log; try again");
    await sleep(CHECKPOINT_PAUSE_MS);
  }
}

/** In a process of its own, since closing the file here would drop this process's locks on it. */
async function clearGaps(path: string): Promise<void> {
  await promisify(execFile)(process.execPath, [CLEAR_GAPS, path]).catch((cause) => {
    throw new Refusal("unavailable", "deleted data could not be cleared from the database's file; try again", {
      cause,
    });
  });
}

export function sqliteWipe(writer: Db, path: string): () => Promise<boolean> {
  async function wipe(): Promise<boolean> {
    await mergeSearchIndexes(writer);
    await dropFreePages(writer);
    await emptyLog(writer);
    await clearGaps(path);
    await emptyLog(writer);
    return true;
  }
  // One at a time, as each is a long read to the other.
  const inTurn = oneAtATime();
  return () => inTurn(wipe);
}
