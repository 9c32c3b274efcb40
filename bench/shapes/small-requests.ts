import { ingest } from "../ingest.ts";
import { BenchService } from "../service.ts";
import type { Row } from "../table.ts";
import { SPANS_PER_REQUEST, SPANS_PER_TURN, toolCallsIn, Workload } from "../workload.ts";
import { costRow } from "./cost.ts";

/** Without a warm-up, compiling the service would be much of both costs. */
const [WARM_UP_SPANS, SPANS] = [20_000, 40_000];

async function costWith(spansPerRequest: number): Promise<number> {
  await using service = await BenchService.start();
  const workload = new Workload();
  const costOf = async (spans: number): Promise<number> =>
    (await ingest(service, workload.requests(spans, spansPerRequest), toolCallsIn(spans))).processorSeconds;
  await costOf(WARM_UP_SPANS);
  return await costOf(SPANS);
}

export async function measureSmallRequests(): Promise<Row[]> {
  const [small, full] = [await costWith(SPANS_PER_TURN), await costWith(SPANS_PER_REQUEST)];
  return [costRow("One turn to a request, over full batches", small, full, 2)];
}
