// One turn whose model calls each repeat all the messages before them.
import type { TurnDetail } from "../../src/api/turns.ts";
import { endedTurn, ingest } from "../ingest.ts";
import { requestOf } from "../otlp.ts";
import { randomBytes } from "../random.ts";
import { BenchService } from "../service.ts";
import { atMost, MB, type Row, shown } from "../table.ts";
import { Workload } from "../workload.ts";

const MESSAGE_CHARACTERS = 1400;
const SCREENSHOT_BYTES = 220_000;

async function measure(name: string, calls: number, partFrom: (workload: Workload) => object): Promise<Row[]> {
  const workload = new Workload();
  const turn = workload.turn();
  // Made as they are sent, since together they take hundreds of megabytes.
  function* requests(): Generator<Buffer> {
    for (let call = 0; call < calls; call++) yield requestOf([turn.modelWithHistory(partFrom(workload))]);
    // The statistics count this tool call once they have reached the turn's end.
    yield requestOf([turn.tool(), turn.root()]);
  }
  await using service = await BenchService.start();
  await ingest(service, requests(), 1, { senders: 1 });
  const { id } = await endedTurn(service, turn.traceId);
  const { model_calls } = await service.get<TurnDetail>(`/v1/trajectories/${id}`);
  if (model_calls.length !== calls) throw new Error(`the turn has ${model_calls.length} of its ${calls} model calls`);
  const peak = service.peakMemoryBytes() / MB;
  await service.stop();
  const distinct = turn.historyBytes / MB;
  return [
    atMost(
      `${name}: disk for ${shown(distinct)} MB of distinct content`,
      service.diskBytes() / MB,
      2 * distinct + 2,
      " MB",
    ),
    atMost(`${name}: peak resident memory`, peak, 500, " MB"),
  ];
}

export const measureHistory = (calls = 500): Promise<Row[]> =>
  measure(`A history over ${calls} calls`, calls, ({ prose }) => ({
    type: "text",
    content: prose.text(MESSAGE_CHARACTERS),
  }));

/** Random bytes compress as little as a PNG does. */
export const measureScreenshots = (calls = 46): Promise<Row[]> =>
  measure(`A history of ${calls} screenshots`, calls, ({ random }) => ({
    type: "blob",
    modality: "image",
    mime_type: "image/png",
    content: randomBytes(random, SCREENSHOT_BYTES).toString("base64"),
  }));
