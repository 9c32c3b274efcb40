import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { zstdDecompressSync } from "node:zlib";
import { asText, type JsonObject } from "../../../../lib/json.ts";
import { bufferInput, MAX_RECORD_BYTES } from "../bytes.ts";
import { type JsonLine, parseLine } from "../lines.ts";
import { type Problem, problem } from "../source.ts";
import { type Events, eventsIn, fileTranscript, type Transcript } from "./transcripts.ts";

export const DATABASE_FILE = "openclaw-agent.sqlite";
const [ARCHIVES, COLD_ARCHIVES] = ["session_transcript_archives", "session_transcript_cold_archives"];

/** Even a read-only connection leaves a write-ahead log behind. With none there, no host has the file open. */
function open(path: string): DatabaseSync {
  const url = pathToFileURL(path);
  if (!existsSync(`${path}-wal`)) url.search = "immutable=1";
  return new DatabaseSync(url, { readOnly: true, timeout: 5000 });
}

function eventOf({ seq, event_json, event_zstd }: JsonObject): JsonLine | Problem {
  const line = Number(seq) + 1;
  try {
    const unpack = (): Buffer => zstdDecompressSync(event_zstd as Uint8Array, { maxOutputLength: MAX_RECORD_BYTES });
    return parseLine(asText(event_json) ?? unpack().toString(), line);
  } catch {
    return problem("the event's compressed text is damaged", line);
  }
}

function* rowEvents(path: string, sessionId: string): Generator<JsonLine | Problem> {
  using db = open(path);
  const rows = db.prepare("select * from transcript_events where session_id = ? order by seq");
  for (const row of rows.iterate(sessionId)) yield eventOf(row);
}

function archiveEvents(path: string, table: string, name: string): Events {
  using db = open(path);
  const blob = db.prepare(`select archive_blob from ${table} where archive_name = ?`).get(name)?.archive_blob;
  return eventsIn(bufferInput(blob instanceof Uint8Array ? blob : new Uint8Array()));
}

/** Every transcript that an agent's database knows of. An archive is named by the file that is, or would be, its copy. */
export function databaseTranscripts(path: string): Transcript[] {
  using db = open(path);
  const has = (table: string): boolean => Boolean(db.prepare("select 1 from sqlite_schema where name = ?").get(table));
  const rowsOf = (table: string, columns: string): JsonObject[] =>
    has(table) ? db.prepare(`select ${columns} from ${table}`).all() : [];
  if (has("transcript_events") && !has("session_windows")) {
    throw new Error("this OpenClaw database has a layout that is not known here; update OpenClaw or Spanwheel");
  }
  const agentFolder = dirname(dirname(path));
  const agentId = basename(dirname(path)) === "agent" ? basename(agentFolder) : undefined;
  const archiveColumns = "session_id, archive_name, length(archive_blob) as bytes";
  const archive = (table: string, { archive_name, bytes }: JsonObject): Transcript => {
    const name = basename(String(archive_name));
    const file = fileTranscript(join(agentFolder, "sessions", table === ARCHIVES ? "" : "cold", name));
    return bytes ? { ...file, bytes: Number(bytes), events: () => archiveEvents(path, table, name) } : file;
  };

  const cold = new Map(rowsOf(COLD_ARCHIVES, archiveColumns).map((row) => [row.session_id, row]));
  const eventCount = "(select count(*) from transcript_events e where e.session_id = session_windows.session_id)";
  const sessions = rowsOf("session_windows", `*, ${eventCount} as events`).map((row): Transcript => {
    const [id, coldRow] = [String(row.session_id), cold.get(row.session_id)];
    const stored = coldRow
      ? archive(COLD_ARCHIVES, coldRow)
      : { path: `${path}#${id}`, bytes: Number(row.events) * 1000, events: () => rowEvents(path, id) };
    const [sessionKey, channel] = [asText(row.session_key), asText(row.channel)];
    return { ...stored, agentId, sessionKey, channel, isRunning: row.status === "running" };
  });
  const archives = rowsOf(ARCHIVES, `session_key, ${archiveColumns}`).map(
    (row): Transcript => ({ ...archive(ARCHIVES, row), agentId, sessionKey: asText(row.session_key) }),
  );
  return [...sessions, ...archives];
}
