// When spans count as taken in, and what that costs the service.
import { setTimeout as sleep } from "node:timers/promises";
import type { ToolStatistics } from "../src/api/statistics.ts";
import type { TurnListItem } from "../src/api/turns.ts";
import { sum } from "./lists.ts";
import { type SendOptions, secondsOf, send, until } from "./send.ts";
import type { BenchService } from "./service.ts";

/** Asking costs the service processor time too. */
const POLL_MS = { statistics: 25, search: 500, slowestList: 500 };

type IngestOptions = SendOptions & { replicas?: BenchService[] };

export interface Ingested {
  /** From the first request until the statistics count every tool call. */
  seconds: number;
  /** From then until search has caught up. */
  searchSeconds: number;
  /** The service's, over both. */
  processorSeconds: number;
  refusals: number;
}

export const toolStatistics = async (service: BenchService): Promise<ToolStatistics[]> =>
  (await service.get<{ items: ToolStatistics[] }>("/v1/stats/tools?examples=false")).items;

export const countedToolCalls = async (service: BenchService): Promise<number> =>
  sum((await toolStatistics(service)).map(({ calls }) => calls));

export const listedTurns = async (service: BenchService, query: string): Promise<TurnListItem[]> =>
  (await service.get<{ items: TurnListItem[] }>(`/v1/trajectories?${query}`)).items;

/** A trace's turn, once the list has it as complete. */
export async function endedTurn(service: BenchService, traceId: string): Promise<TurnListItem> {
  let turn: TurnListItem | undefined;
  const start = performance.now();
  await until(async () => {
    // Ever less often, or the asking would slow a service that is already behind.
    await sleep(Math.min((performance.now() - start) / 5, POLL_MS.slowestList));
    [turn] = await listedTurns(service, `trace_id=${traceId}`);
    return turn?.complete === true;
  });
  return turn as TurnListItem;
}

export function searchCaughtUp(service: BenchService): Promise<void> {
  return until(async () => {
    // No text has this word, so the search itself is cheap.
    const { search_behind } = await service.get<{ search_behind?: number }>("/v1/trajectories?limit=1&q=qqq");
    if (search_behind === undefined) throw new Error("the service does not say how far search is behind");
    return search_behind === 0;
  }, POLL_MS.search);
}

/** Sends requests that hold `toolCalls` tool calls, and waits for the statistics. `replicas` share the senders. */
export async function ingestUntilCounted(
  service: BenchService,
  requests: Iterable<Buffer>,
  toolCalls: number,
  { replicas = [service], ...options }: IngestOptions = {},
): Promise<Pick<Ingested, "seconds" | "refusals">> {
  const expected = (await countedToolCalls(service)) + toolCalls;
  const urls = replicas.map(({ tracesUrl }) => tracesUrl);
  let refusals = 0;
  const seconds = await secondsOf(async () => {
    refusals = await send(urls, requests, options);
    await until(async () => (await countedToolCalls(service)) >= expected, POLL_MS.statistics);
  });
  const counted = await countedToolCalls(service);
  if (counted !== expected) throw new Error(`the statistics count ${counted} tool calls instead of ${expected}`);
  return { seconds, refusals };
}

/** Waits for search too, so that no work is left over for whatever is measured next. */
export async function ingest(
  service: BenchService,
  requests: Iterable<Buffer>,
  toolCalls: number,
  options?: IngestOptions,
): Promise<Ingested> {
  const before = service.processorSeconds();
  const counted = await ingestUntilCounted(service, requests, toolCalls, options);
  const searchSeconds = await secondsOf(() => searchCaughtUp(service));
  return { ...counted, searchSeconds, processorSeconds: service.processorSeconds() - before };
}
