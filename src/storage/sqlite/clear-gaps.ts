// A program that zeroes the unused middle of each page in a live database. SQLite overwrites what it deletes, but a row
// that it once moved can have left a copy there. VACUUM clears those too, but stops all writes and needs twice the disk.
import { closeSync, fsyncSync, openSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { clearPages, pagesInLog } from "./file-format.ts";

const LOCK_WAIT_MS = 30_000;
/** Writers wait meanwhile, and give up after four seconds. */
const READER_WAIT_MS = 2000;

const path = process.argv[2] as string;
const connect = (): DatabaseSync => new DatabaseSync(path, { timeout: LOCK_WAIT_MS });
const [writer, reader] = [connect(), connect()];
const file = openSync(path, "r+");
const setting = (db: DatabaseSync, name: string): number => Number(db.prepare(`pragma ${name}`).get()?.[name]);

/** Under the write lock, this leaves the newest version of every page in the file itself. */
async function copyLogToFile(): Promise<void> {
  for (const deadline = performance.now() + READER_WAIT_MS; performance.now() < deadline; await sleep(5)) {
    const { busy, log, checkpointed } = reader.prepare("pragma wal_checkpoint(passive)").get() ?? {};
    if (busy === 0 && log === checkpointed) return;
  }
  throw new Error("a long read holds up the log");
}

function* upTo(last: number): Generator<number> {
  for (let page = 1; page <= last; page++) yield page;
}

// While a read is open SQLite leaves the file as it is, and others go on writing to the log.
writer.exec("begin immediate");
await copyLogToFile();
reader.exec("begin");
const pageCount = setting(reader, "page_count");
writer.exec("rollback");
clearPages(file, upTo(pageCount));
fsyncSync(file);

// What they wrote meanwhile can have come from pages that were not yet cleared.
writer.exec("begin immediate");
reader.exec("rollback");
await copyLogToFile();
const lastPage = setting(writer, "page_count");
const written = pagesInLog(`${path}-wal`).filter((page) => page <= lastPage);
clearPages(file, written);
fsyncSync(file);
// Any commit makes the other connections drop their cached pages, which they would write back uncleared.
writer.exec(`pragma user_version = ${1 - setting(writer, "user_version")}; commit`);

reader.close();
writer.close();
closeSync(file);
