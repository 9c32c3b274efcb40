import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../lib/files.ts";
import { Spool, totalOf } from "./spool.ts";

/** What `health.json` in the spool holds. Times are ISO 8601. */
interface HealthFile {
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

/** Collects one process's news and merges it into the file that all processes share. */
export class HealthLog {
  readonly #spoolDir: string;
  #news: Partial<HealthFile> = {};
  #hook?: { name: string; time: number };

  constructor(spoolDir: string) {
    this.#spoolDir = spoolDir;
  }

  sawHook(name: string): void {
    this.#hook = { name, time: Date.now() };
  }

  exported(): void {
    this.#news.last_export_at = new Date().toISOString();
  }

  failed(message: string): void {
    this.#news.last_error = { message, at: new Date().toISOString() };
  }

  dropped(spans: number): void {
    this.#news.dropped_spans = (this.#news.dropped_spans ?? 0) + spans;
  }

  save(): void {
    if (this.#hook) this.#news.last_hook = { name: this.#hook.name, at: new Date(this.#hook.time).toISOString() };
    if (Object.keys(this.#news).length === 0) return;
    const before = readHealthFile(this.#spoolDir);
    const dropped_spans = before.dropped_spans + (this.#news.dropped_spans ?? 0);
    writeAtomically(healthPath(this.#spoolDir), JSON.stringify({ ...before, ...this.#news, dropped_spans }));
    this.#news = {};
    this.#hook = undefined;
  }
}
