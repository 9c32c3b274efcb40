import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import { several } from "./lists.ts";

const SENDERS = 4;
const RETRY_MS = 100;
const POLL_MS = 10;
const PATIENCE_MS = 5 * 60_000;

export interface SendOptions {
  headers?: Record<string, string>;
  senders?: number;
  /** The least time between a sender's requests. */
  gapMs?: number;
}

/** An answer that an exporter would not retry. */
export class Rejection extends Error {}

/** Posts an export once. Gives 0 if it was taken, and otherwise how many milliseconds to wait before a retry. */
export async function offer(url: string, body: Buffer, own?: Record<string, string>): Promise<number> {
  const headers = { "content-type": "application/x-protobuf", ...own };
  const answer = await request(url, { method: "POST", headers, body });
  const text = await answer.body.text();
  if (answer.statusCode === 200) return 0;
  if (![429, 503].includes(answer.statusCode)) throw new Rejection(`${url} answered ${answer.statusCode}: ${text}`);
  return 1000 * Number(answer.headers["retry-after"]) || RETRY_MS;
}

/**
 * Posts each request until it is taken, as an exporter does, and returns how often one was refused as overload.
 * The senders are spread over the addresses.
 */
export async function send(urls: string[], requests: Iterable<Buffer>, options: SendOptions = {}): Promise<number> {
  const queue = Iterator.from(requests);
  let refusals = 0;
  async function post(url: string, body: Buffer): Promise<void> {
    for (; ; refusals++) {
      const waitMs = await offer(url, body, options.headers);
      if (waitMs === 0) return;
      await sleep(waitMs);
    }
  }
  await Promise.all(
    several(options.senders ?? SENDERS, async (sender) => {
      const url = urls[sender % urls.length] as string;
      for (const body of queue) await Promise.all([post(url, body), options.gapMs && sleep(options.gapMs)]);
    }),
  );
  return refusals;
}

export async function until(
  isDone: () => Promise<boolean>,
  pollMs = POLL_MS,
  { what = "the service", patienceMs = PATIENCE_MS } = {},
): Promise<void> {
  const deadline = performance.now() + patienceMs;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`waited ${patienceMs / 1000} seconds for ${what}`);
    await sleep(pollMs);
  }
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
