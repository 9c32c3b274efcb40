import { ingest } from "../ingest.ts";
import { several } from "../lists.ts";
import { requestOf } from "../otlp.ts";
import { BenchService } from "../service.ts";
import { type Row, shown } from "../table.ts";
import { toolRequests, Workload } from "../workload.ts";
import { costRow } from "./cost.ts";

const [SHORT, LONG] = [1000, 50_000];
const [ADDITIONS, SPANS_ADDED] = [25, 10];
/** Without a pause, the service could take the additions together. */
const PACE = { senders: 1, gapMs: 400 };

async function costOfAdding(spans: number): Promise<number> {
  await using service = await BenchService.start();
  const turn = new Workload().turn();
  await ingest(service, toolRequests(turn, spans), spans, { senders: 1 });
  const additions = several(ADDITIONS, () => requestOf(turn.tools(SPANS_ADDED)));
  return (await ingest(service, additions, ADDITIONS * SPANS_ADDED, PACE)).processorSeconds;
}

export async function measureGrowing(): Promise<Row[]> {
  const measure = `${SPANS_ADDED} more spans for a running turn of ${shown(LONG)}, over one of ${shown(SHORT)}`;
  return [costRow(measure, await costOfAdding(LONG), await costOfAdding(SHORT), 2)];
}
