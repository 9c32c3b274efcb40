import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { createClient } from "../../../../src/api/client.ts";
import { deliverTo, importPaths } from "../../../../src/features/datasets/index.ts";
import { Spool } from "../../../../src/model/spool/spool.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../../support/service.ts";

export const fixture = (...parts: string[]) => join(import.meta.dirname, "../../../fixtures/import", ...parts);
export const jsonLines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
export const readJsonLines = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A folder that holds `files` and goes with the test. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = temporaryFolder();
  onTestFinished(() => removeFolder(folder));
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data);
  }
  return folder;
}

/** Its name says nothing of what it holds. */
export const fileWith = (data: string | Uint8Array) => join(folderWith({ file: data }), "file");

export const callsOf = (turn) => turn.tool_calls.map(({ name, outcome }) => `${name} ${outcome}`);

export const dryRun = (path: string) => importPaths([path], { content: true });

/** An empty service to import into. */
export async function importer() {
  const service = await startTestService();
  onTestFinished(() => service.close());
  const api = createClient({ url: service.url, fetch: (url, init) => service.request(new URL(url).pathname, init) });
  return {
    service,
    store: service.store,
    async run(path: string | string[], options = {}) {
      const summary = await importPaths([path].flat(), { content: true, ...options }, deliverTo(api));
      await service.settled();
      return summary;
    },
    turns: () => service.trajectories(),
  };
}

const TABLES = `
  pragma journal_mode = wal;
  create table session_windows (session_id, session_key, status, channel);
  create table transcript_events (session_id, seq, event_json, event_zstd);
  create table session_transcript_archives (session_id, session_key, archive_name, archive_blob);
  create table session_transcript_cold_archives (session_id, archive_name, archive_blob);`;

/**
 * A home with the rows and archives that OpenClaw 2026.9.6 wrote against a scripted model, in the columns that are
 * read. Paths and long outputs were shortened. `adjust` may change or drop rows.
 */
export function openClawHome(adjust = (rows) => rows) {
  const rows = adjust(readJsonLines(fixture("openclaw/rows.jsonl")));
  const packed = (name: string) => zstdCompressSync(readFileSync(fixture("openclaw", name)));
  const nameIn = (table: string) => rows.find((row) => row.table === table).archive_name;
  const home = folderWith({
    "openclaw.json": "{}",
    "agents/main/agent/openclaw-agent.sqlite": "",
    [`agents/main/sessions/${nameIn("session_transcript_archives")}`]: packed("deleted.jsonl"),
    [`agents/main/sessions/cold/${nameIn("session_transcript_cold_archives")}`]: packed("cold.jsonl"),
  });
  const database = join(home, "agents/main/agent/openclaw-agent.sqlite");
  const db = new DatabaseSync(database);
  db.exec(`${TABLES} begin;`);
  for (const { table, ...row } of rows) {
    if (row.event_json) row.event_json = JSON.stringify(row.event_json);
    if (row.event_zstd) row.event_zstd = zstdCompressSync(JSON.stringify(row.event_zstd));
    if (table === "session_transcript_archives") row.archive_blob = packed("deleted.jsonl");
    const columns = Object.keys(row);
    db.prepare(`insert into ${table} (${columns}) values (${columns.map((name) => `:${name}`)})`).run(row);
  }
  db.exec("commit");
  db.close();
  return { home, database };
}

/** What the recorder spooled during the same runs, less the host's prompt and tool catalogue. */
export function writeRecordedSpool(folder: string) {
  const resource = { "service.name": "openclaw", "spanwheel.recorder": "openclaw" };
  new Spool(folder).write({ resource, spans: readJsonLines(fixture("openclaw/recorded.jsonl")) });
  return folder;
}
