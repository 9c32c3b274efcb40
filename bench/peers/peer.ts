// How every peer is measured. Wherever there is a choice, it is made in the peer's favour.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bytesOf } from "../otlp.ts";
import { type SendOptions, send } from "../send.ts";
import { SPANS_PER_REQUEST, Workload } from "../workload.ts";

const WARM_UP_SPANS = 2 * SPANS_PER_REQUEST;
const POLL_MS = { least: 100, most: 2000 };
const STALL_MS = 120_000;
const BLOCK_BYTES = 512;

export interface Measurement {
  version: string;
  /** How many spans were timed. */
  spans: number;
  seconds: number;
  /** Both include the spans of the warm-up. */
  diskBytes: number;
  wireBytes: number;
}

export interface Peer {
  name: string;
  measure(): Promise<Measurement>;
}

export interface Server {
  tracesUrl: string;
  sending?: SendOptions;
  /** Through the peer's own query API. */
  countSpans(): Promise<number>;
  stop(): Promise<void>;
}

export interface Recipe {
  name: string;
  version: string;
  spans: number;
  /** Ways to run the peer, by name. Each keeps its data in the empty folder that it is given. */
  setups: Record<string, (folder: string) => Promise<Server>>;
}

/** Gets JSON or, given a body, posts it. */
export async function ask<T>(url: string, body?: object): Promise<T> {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(url, body && post);
  if (!answer.ok) throw new Error(`${url} answered ${answer.status}: ${await answer.text()}`);
  return (await answer.json()) as T;
}

/** Seconds from the first request to the start of the first query that counts its spans, on top of `before`. */
async function ingest(server: Server, requests: Buffer[], before: number): Promise<number> {
  const sent = requests.length * SPANS_PER_REQUEST;
  const start = performance.now();
  await send([server.tracesUrl], requests, server.sending);
  for (let [counted, grewAt] = [0, performance.now()]; ; ) {
    const askedAt = performance.now();
    const count = (await server.countSpans()) - before;
    if (count === sent) return (askedAt - start) / 1000;
    if (count > counted) [counted, grewAt] = [count, askedAt];
    if (count > sent || askedAt - grewAt > STALL_MS) throw new Error(`${count} spans were stored of ${sent} sent`);
    // Counting slows a peer that is still writing, so it is frequent only near the expected end.
    const remainingMs = ((askedAt - start) * (sent - count)) / Math.max(count, 1);
    await sleep(Math.min(Math.max(remainingMs / 4, POLL_MS.least), POLL_MS.most));
  }
}

/** Blocks in use, so that a sparse file counts for what it holds. */
const diskBytesOf = (folder: string): number =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, file) => sum + (file.isFile() ? file.blocks * BLOCK_BYTES : 0), 0);

async function measureSetup({ version, spans }: Recipe, start: Recipe["setups"][string]): Promise<Measurement> {
  const workload = new Workload();
  const [warmUp, timed] = [workload.requests(WARM_UP_SPANS), workload.requests(spans)];
  const folder = mkdtempSync(join(tmpdir(), "spanwheel-peer-"));
  try {
    const server = await start(folder);
    const seconds = await ingest(server, warmUp, 0)
      .then(() => ingest(server, timed, WARM_UP_SPANS))
      .finally(() => server.stop());
    // After a clean stop, when write-ahead logs have been folded in.
    return { version, spans, seconds, diskBytes: diskBytesOf(folder), wireBytes: bytesOf([...warmUp, ...timed]) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A peer whose figures are those of its fastest setup that stores every span. */
export const peerOf = (recipe: Recipe): Peer => ({
  name: recipe.name,
  async measure() {
    const measurements: Measurement[] = [];
    for (const [setup, start] of Object.entries(recipe.setups)) {
      try {
        const measurement = await measureSetup(recipe, start);
        console.error(`${recipe.name}, ${setup}: ${Math.round(recipe.spans / measurement.seconds)} spans a second`);
        measurements.push(measurement);
      } catch (error) {
        console.error(`${recipe.name}, ${setup}: ${error}`);
      }
    }
    if (measurements.length === 0) throw new Error(`${recipe.name} could not be measured`);
    return measurements.reduce((best, other) => (other.seconds < best.seconds ? other : best));
  },
});
