// Compares what the API says with what the service acknowledged.
import type { z } from "zod";
import type { OtlpTrace } from "../../src/api/otlp-json.ts";
import { allItems } from "../../src/api/pages.ts";
import type { TurnListItem } from "../../src/api/turns.ts";
import { countedToolCalls, listedTurns, searchCaughtUp, toolStatistics } from "../ingest.ts";
import { several, sum } from "../lists.ts";
import { until } from "../send.ts";
import type { BenchService } from "../service.ts";
import { type Row, shown } from "../table.ts";
import type { Ledger, SentTurn } from "./ledger.ts";

const READERS = 4;
const MARKERS_PER_SEARCH = 50;
const [POLL_MS, PATIENCE_MS] = [500, 60_000];
const FAULTS_SHOWN = 20;

/** Says which names are not found exactly as often as they were sent. */
function differences(what: string, sent: string[], found: string[]): string[] {
  const surplus = new Map<string, number>();
  for (const name of sent) surplus.set(name, (surplus.get(name) ?? 0) - 1);
  for (const name of found) surplus.set(name, (surplus.get(name) ?? 0) + 1);
  return [...surplus]
    .filter(([, count]) => count !== 0)
    .map(([name, count]) => `${what} ${name}: ${Math.abs(count)} too ${count > 0 ? "many" : "few"}`);
}

async function spanFaults(service: BenchService, traceId: string, { spanIds }: SentTurn): Promise<string[]> {
  try {
    const { resourceSpans } = await service.get<z.infer<typeof OtlpTrace>>(`/v1/traces/${traceId}`);
    const stored = resourceSpans.flatMap(({ scopeSpans }) => scopeSpans).flatMap(({ spans }) => spans);
    return differences(
      `in trace ${traceId}, span`,
      spanIds,
      stored.map(({ spanId }) => spanId),
    );
  } catch (error) {
    return [String(error)];
  }
}

async function searchFaults(service: BenchService, traceId: string, { markers }: SentTurn): Promise<string[]> {
  const faults: string[] = [];
  for (let at = 0; at < markers.length; at += MARKERS_PER_SEARCH) {
    const found = await listedTurns(service, `q=${markers.slice(at, at + MARKERS_PER_SEARCH).join("+")}`);
    faults.push(
      ...differences(
        `in a search from ${markers[at]}, trace`,
        [traceId],
        found.map(({ trace_id }) => trace_id),
      ),
    );
  }
  return faults;
}

async function listFaults(service: BenchService, ledger: Ledger): Promise<string[]> {
  const { items } = await allItems(({ limit, cursor }) =>
    service.get<{ items: TurnListItem[]; next_cursor: string | null }>(
      `/v1/trajectories?limit=${limit}${cursor ? `&cursor=${encodeURIComponent(cursor)}` : ""}`,
    ),
  );
  const describe = (traceId: string, complete: boolean, calls: number): string =>
    `${traceId} (${complete ? "ended" : "running"}, ${calls} tool calls)`;
  return differences(
    "in the list, turn",
    [...ledger].map(([traceId, { complete, tools }]) => describe(traceId, complete, tools.length)),
    items.map(({ trace_id, complete, tool_outcomes }) =>
      describe(trace_id, complete, sum(Object.values(tool_outcomes))),
    ),
  );
}

/** Throws on any loss or doubling. */
export async function check(trial: string, service: BenchService, ledger: Ledger): Promise<Row> {
  const turns = [...ledger.values()];
  if (turns.length === 0) throw new Error("nothing was acknowledged");
  const tools = turns.flatMap(({ tools }) => tools);
  const faults: string[] = [];
  // After a loss these never end, and the checks below say what is missing.
  await until(async () => (await countedToolCalls(service)) >= tools.length, POLL_MS, {
    what: "the statistics",
    patienceMs: PATIENCE_MS,
  })
    .then(() => searchCaughtUp(service))
    .catch((error) => faults.push(String(error)));

  const queue = ledger.entries();
  await Promise.all(
    several(READERS, async () => {
      for (const [traceId, turn] of queue)
        faults.push(...(await spanFaults(service, traceId, turn)), ...(await searchFaults(service, traceId, turn)));
    }),
  );
  const counted = (await toolStatistics(service)).flatMap(({ name, calls }) => several(calls, () => name));
  const all = [
    ...differences("in the statistics, tool", tools, counted),
    ...(await listFaults(service, ledger)),
    ...faults,
  ];
  if (all.length > 0) throw new Error(`${all.length} faults after ${trial}:\n${all.slice(0, FAULTS_SHOWN).join("\n")}`);
  const sent = `${shown(sum(turns.map(({ spanIds }) => spanIds.length)))} spans of ${shown(turns.length)} turns`;
  return [`Lost or doubled among ${sent}, after ${trial}`, "none", "none", "met"];
}
