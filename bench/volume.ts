import { measureDecoding } from "./decoding.ts";
import { type Ingested, ingest, ingestUntilCounted, searchCaughtUp } from "./ingest.ts";
import { several } from "./lists.ts";
import { bytesOf } from "./otlp.ts";
import { measureReads, measureSlices, type ReadName } from "./reads.ts";
import { BenchService, flagsFor } from "./service.ts";
import { SPANS_PER_REQUEST, toolCallsIn, Workload } from "./workload.ts";

export const STAGE_SPANS = 200_000;
const FLOOD = { senders: 64, requestsInOne: 10 };

export interface Stage extends Ingested {
  /** The data folder over the wire bytes so far. Not measured on PostgreSQL. */
  disk?: number;
}

export interface Volume {
  /** Spans a second. */
  decoding: number;
  stages: Stage[];
  reads: Record<ReadName, number>;
  slices: Record<string, number[]>;
  readsDuringIngest: Record<ReadName, number>;
  peakMemory: number;
  flood: { refusals: number; peakMemory: number };
}

/** Fills one store in stages, each made before its clock starts; then reads it, alone and under ingest, and floods it. */
export async function measureVolume(spans: number, databaseUrl?: string): Promise<Volume> {
  await using service = await BenchService.start(flagsFor(databaseUrl));
  const workload = new Workload();
  const stages: Stage[] = [];
  let [decoding, wireBytes] = [0, 0];
  while (stages.length * STAGE_SPANS < spans) {
    const requests = workload.requests(STAGE_SPANS);
    decoding ||= await measureDecoding(requests);
    const stage = await ingest(service, requests, toolCallsIn(STAGE_SPANS));
    wireBytes += bytesOf(requests);
    stages.push({ ...stage, disk: databaseUrl ? undefined : service.diskBytes() / wireBytes });
    console.error(`${stages.length * STAGE_SPANS} spans: ${Math.round(STAGE_SPANS / stage.seconds)} a second`);
  }
  const reads = await measureReads(service, workload);
  const slices = await measureSlices(service);

  let isIngesting = true;
  const more = workload.requests(2 * STAGE_SPANS);
  const [readsDuringIngest] = await Promise.all([
    measureReads(service, workload, () => isIngesting),
    ingestUntilCounted(service, more, toolCallsIn(2 * STAGE_SPANS)).finally(() => {
      isIngesting = false;
    }),
  ]);
  await searchCaughtUp(service);
  const peakMemory = service.peakMemoryBytes();

  // Requests in protobuf that are joined end to end make one request.
  const floodSpans = FLOOD.senders * FLOOD.requestsInOne * SPANS_PER_REQUEST;
  const large = several(FLOOD.senders, () => Buffer.concat(workload.requests(floodSpans / FLOOD.senders)));
  const { refusals } = await ingest(service, large, toolCallsIn(floodSpans), FLOOD);
  const flood = { refusals, peakMemory: service.peakMemoryBytes() };
  return { decoding, stages, reads, slices, readsDuringIngest, peakMemory, flood };
}
