import { setTimeout as sleep } from "node:timers/promises";
import type { TurnDetail } from "../../src/api/turns.ts";
import { endedTurn, ingest, listedTurns } from "../ingest.ts";
import { requestOf } from "../otlp.ts";
import { secondsOf, send } from "../send.ts";
import { BenchService } from "../service.ts";
import { figure, type Row, shown } from "../table.ts";
import { SPANS_PER_TURN, toolRequests, Workload } from "../workload.ts";

const CALLS = 100_000;
const PAUSE_MS = 10;

/** How long a list and an export wait while a very long turn is opened. */
export async function measureOpening(): Promise<Row[]> {
  await using service = await BenchService.start();
  const workload = new Workload();
  const turn = workload.turn();
  await ingest(service, [...toolRequests(turn, CALLS), requestOf([turn.root()])], CALLS, { senders: 1 });
  const { id } = await endedTurn(service, turn.traceId);

  let isOpening = true;
  async function longestMs(work: () => Promise<unknown>): Promise<number> {
    let longest = 0;
    for (; isOpening; await sleep(PAUSE_MS)) longest = Math.max(longest, await secondsOf(work));
    return 1000 * longest;
  }
  const start = performance.now();
  const [body, list, exported] = await Promise.all([
    // Parsed afterwards, or this process would be the one that stalls.
    service.bytes(`/v1/trajectories/${id}`).finally(() => {
      isOpening = false;
    }),
    longestMs(() => listedTurns(service, "limit=50")),
    longestMs(() => send([service.tracesUrl], workload.requests(SPANS_PER_TURN, SPANS_PER_TURN))),
  ]);
  const tookMs = performance.now() - start;
  const { tool_calls }: TurnDetail = JSON.parse(String(body));
  if (tool_calls.length !== CALLS) throw new Error(`the turn has ${tool_calls.length} of its ${CALLS} tool calls`);
  return [
    figure(`Opening a turn of ${shown(CALLS)} spans`, tookMs, " ms"),
    figure("The longest wait of a list meanwhile", list, " ms"),
    figure("The longest wait of an export meanwhile", exported, " ms"),
  ];
}
