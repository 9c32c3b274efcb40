import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../lib/files.ts";
import { Spool, totalOf } from "./spool.ts";

/** What `health.json` in the spool holds. Times are ISO 8601. */
export interface HealthFile {
  version: 1;
  last_hook: { name: string; at: string } | null;
  last_export_at: string | null;
  last_error: { message: string; at: string } | null;
  dropped_spans: number;
}

export interface Health extends Omit<HealthFile, "version"> {
  spool: { spans: number; bytes: number };
}

const UNTOUCHED: HealthFile = { version: 1, last_hook: null, last_export_at: null, last_error: null, dropped_spans: 0 };
const healthPath = (spoolDir: string): string => join(spoolDir, "health.json");

function readHealthFile(spoolDir: string): HealthFile {
  try {
    return { ...UNTOUCHED, ...JSON.parse(readFileSync(healthPath(spoolDir), "utf8")) };
  } catch {
    return UNTOUCHED;
  }
}

export function readHealth(spoolDir: string): Health {
  const { last_hook, last_export_at, last_error, dropped_spans } = readHealthFile(spoolDir);
  const segments = new Spool(spoolDir).segments();
  const spool = { spans: totalOf(segments, "spans"), bytes: totalOf(segments, "diskBytes") };
  return { last_hook, last_export_at, last_error, dropped_spans, spool };
}

/** Merges one process's news into the file that all processes share. Its dropped spans are added. */
export function updateHealth(spoolDir: string, news: Partial<HealthFile>): void {
  const before = readHealthFile(spoolDir);
  const dropped_spans = before.dropped_spans + (news.dropped_spans ?? 0);
  writeAtomically(healthPath(spoolDir), JSON.stringify({ ...before, ...news, dropped_spans }));
}
