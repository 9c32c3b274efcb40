import { setTimeout as sleep } from "node:timers/promises";
import { endedTurn, ingest } from "../ingest.ts";
import { percentile, several } from "../lists.ts";
import { requestOf } from "../otlp.ts";
import { secondsOf, send } from "../send.ts";
import { BenchService } from "../service.ts";
import { atMost, type Row } from "../table.ts";
import { ordinary, toolCallsIn, Workload } from "../workload.ts";

/** 1,000 spans a second. */
const [REQUESTS, TURNS_PER_REQUEST, GAP_MS] = [200, 10, 100];
const WARM_UP_SPANS = 5000;

/** From the 200 for a turn's root until the list has it as complete. Of the turns watched, half come in two parts. */
export async function measureFreshness(): Promise<Row[]> {
  await using service = await BenchService.start();
  const workload = new Workload();
  await ingest(service, workload.requests(WARM_UP_SPANS), toolCallsIn(WARM_UP_SPANS));
  const post = (spans: Buffer[]): Promise<number> => send([service.tracesUrl], [requestOf(spans)], { senders: 1 });
  const times = await Promise.all(
    several(REQUESTS, async (index) => {
      const others = several(TURNS_PER_REQUEST - 1, () => ordinary(workload.turn())).flat();
      const watched = workload.turn();
      const spans = [...others, ...ordinary(watched)];
      await sleep(index * GAP_MS);
      if (index % 2) {
        await post(spans.splice(0, spans.length - 1));
        await sleep(5 * GAP_MS);
      }
      await post(spans);
      return 1000 * (await secondsOf(() => endedTurn(service, watched.traceId)));
    }),
  );
  return [
    atMost("From a 200 until the turn is listed, at the median", percentile(times, 0.5), 1000, " ms"),
    atMost("The same at p99", percentile(times, 0.99), 1000, " ms"),
  ];
}
