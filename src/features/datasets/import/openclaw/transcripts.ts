// Where OpenClaw keeps conversations: rows and archives in each agent's database, and files beside it.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { decodeText } from "../../../../lib/decode-text.ts";
import { asObject, asText, parseEmbedded } from "../../../../lib/json.ts";
import { contentOf, fileInput, type Input, MAX_RECORD_BYTES } from "../bytes.ts";
import { type JsonLine, jsonLinesOf, parseLine } from "../lines.ts";
import type { Problem } from "../source.ts";

export type Events = AsyncIterable<JsonLine | Problem> | Iterable<JsonLine | Problem>;

/** One session's events, in the order in which they were written. */
export interface Transcript {
  path: string;
  bytes: number;
  agentId?: string;
  sessionKey?: string;
  channel?: string;
  isRunning?: boolean;
  events(): Events;
}

/** Live, reset or deleted. A trajectory file is a debugging log beside the transcript. */
const TRANSCRIPT_FILE = /(?<!\.trajectory)\.jsonl(\.(reset|deleted)\..+|\.zst)?$/;
const TRANSCRIPT_START = /^\s*\{(?= ?").*("type" ?: ?"session"|"kind" ?: ?"header")/m;

export const startsTranscript = (head: Buffer): boolean => TRANSCRIPT_START.test(head.toString("utf8", 0, 1024).trim());

/** A cold archive wraps each event in a copy of its row, among rows of other tables. */
export async function* eventsIn(input: Input): AsyncGenerator<JsonLine | Problem> {
  for await (const item of jsonLinesOf(contentOf(input))) {
    if (item.type === "problem" || item.value.kind === undefined || item.value.type !== undefined) yield item;
    else if (item.value.kind === "event")
      yield parseLine(asText(asObject(item.value.row)?.event_json) ?? "", item.line);
  }
}

export const fileTranscript = (path: string): Transcript => ({
  path,
  bytes: statSync(path, { throwIfNoEntry: false })?.size ?? 0,
  events: () => eventsIn(fileInput(path)),
});

/** Before the database, `sessions.json` named each conversation's current file. It holds nothing else that we need. */
function sessionKeysIn(folder: string): Map<unknown, string> {
  const path = join(folder, "sessions.json");
  if (!existsSync(path) || statSync(path).size > MAX_RECORD_BYTES) return new Map();
  const sessions = Object.entries(asObject(parseEmbedded(decodeText(readFileSync(path)))) ?? {});
  return new Map(sessions.map(([key, session]) => [asObject(session)?.sessionId, key]));
}

/** The transcripts in an agent's `sessions` folder. */
export function folderTranscripts(folder: string): Transcript[] {
  if (!existsSync(folder)) return [];
  const keys = sessionKeysIn(folder);
  return readdirSync(folder)
    .filter((name) => TRANSCRIPT_FILE.test(name))
    .map((name) => ({
      ...fileTranscript(join(folder, name)),
      agentId: basename(dirname(folder)),
      sessionKey: keys.get(name.split(/\.|-topic-/, 1)[0]),
    }));
}
