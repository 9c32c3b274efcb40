import { ingest, ingestUntilCounted, searchCaughtUp } from "../ingest.ts";
import { several } from "../lists.ts";
import { requestOf } from "../otlp.ts";
import { secondsOf } from "../send.ts";
import { BenchService } from "../service.ts";
import { figure, type Row, shown } from "../table.ts";
import { toolRequests, Workload } from "../workload.ts";
import { costRow } from "./cost.ts";

const [SHORT, LONG] = [1000, 50_000];
const [ADDITIONS, SPANS_ADDED] = [25, 10];
/** Without a pause, the service could take the additions together. */
const PACE = { senders: 1, gapMs: 400 };

/** Processor seconds until the statistics count the additions, and then the seconds until search has their text. */
async function add(spans: number): Promise<{ cost: number; searchSeconds: number }> {
  await using service = await BenchService.start();
  const turn = new Workload().turn();
  await ingest(service, toolRequests(turn, spans), spans, { senders: 1 });
  const additions = several(ADDITIONS, () => requestOf(turn.tools(SPANS_ADDED)));
  const before = service.processorSeconds();
  await ingestUntilCounted(service, additions, ADDITIONS * SPANS_ADDED, PACE);
  const cost = service.processorSeconds() - before;
  return { cost, searchSeconds: await secondsOf(() => searchCaughtUp(service)) };
}

export async function measureGrowing(): Promise<Row[]> {
  const [long, short] = [await add(LONG), await add(SHORT)];
  const measure = `${SPANS_ADDED} more spans for a running turn of ${shown(LONG)}, over one of ${shown(SHORT)}`;
  return [
    costRow(measure, long.cost, short.cost, 2),
    figure("Search has their text after, in the longer turn", long.searchSeconds, " s"),
    figure("The same in the shorter", short.searchSeconds, " s"),
  ];
}
