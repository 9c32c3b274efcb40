import { zstdDecompressSync } from "node:zlib";
import { placeRecord } from "../../../../analysis/dialects/index.ts";
import { decodeText } from "../../../../lib/decode-text.ts";
import { messageOf } from "../../../../lib/text.ts";
import { decodeJson, protobufFromJson } from "../../../../otlp/json.ts";
import { decodeLogs, NOT_AGENT_WORK } from "../../../../otlp/logs.ts";
import { type DecodedRequest, decodeProtobuf } from "../../../../otlp/protobuf.ts";
import { explainRejections } from "../../../../otlp/replies.ts";
import { LOGS } from "../../../../otlp/signals.ts";
import { contentOf, fileInput, isZstd, MAX_RECORD_BYTES } from "../bytes.ts";
import { type Item, problem, type Source, skipped } from "../source.ts";
import { byResource, type Framing, framesOf, lengthPrefixed, RESOURCE_SPANS_TAG } from "./frames.ts";
import { jsonRecordsOf } from "./json-records.ts";

const SIGNAL = /"resource_?(spans|metrics|logs|profiles)"\s*:/i;
/** What Tempo's and Jaeger's APIs put around a request, and Tempo's old name for what is in it. */
const WRAPPED = /^[^{]*\{\s*"(trace|result)"\s*:|"instrumentation_?library_?spans"\s*:/i;
/** Field 2, with a length. No JSON text holds this byte, and a request has it by the end of its first attribute's name. */
const SECOND_FIELD_TAG = 0x12;

function layoutOf(head: Buffer): Framing | "json" | undefined {
  const first = head.subarray(4);
  const hasLength = first.length > 0 && head.readUInt32BE() <= MAX_RECORD_BYTES;
  if (hasLength && (first[0] === RESOURCE_SPANS_TAG || isZstd(first))) return lengthPrefixed;
  if (head[0] === RESOURCE_SPANS_TAG && head.subarray(0, 512).includes(SECOND_FIELD_TAG)) return byResource;
  const text = head.toString("latin1");
  return SIGNAL.test(text) && !WRAPPED.test(text) ? "json" : undefined;
}

function decodeRecords(body: Uint8Array, faults: string[] = []): DecodedRequest | string {
  const { traces, rejected } = decodeLogs(body, placeRecord, faults);
  const spans = [...traces].flat();
  const damaged = rejected.filter((reason) => reason !== NOT_AGENT_WORK);
  return spans.length + damaged.length > 0 ? { spans, rejected: damaged } : "logs of no agent's work";
}

/** Returns what a request holds in place of traces. */
function decodeJsonRecord(bytes: Buffer): DecodedRequest | string {
  const body = Buffer.from(decodeText(bytes));
  try {
    return decodeJson(body);
  } catch (error) {
    const signal = SIGNAL.exec(bytes.toString("latin1"))?.[1]?.toLowerCase();
    if (!signal || signal === "spans") throw error;
    const faults: string[] = [];
    return signal === "logs" ? decodeRecords(protobufFromJson(body, faults, LOGS), faults) : signal;
  }
}

function decodeFrame(frame: Buffer): DecodedRequest | string {
  const bytes = isZstd(frame) ? zstdDecompressSync(frame, { maxOutputLength: MAX_RECORD_BYTES }) : frame;
  if (bytes.toString("latin1", 0, 1) === "{") return decodeJsonRecord(bytes);
  const request = decodeProtobuf(bytes);
  if (request.spans.length > 0 || request.rejected.length === 0) return request;
  // In protobuf, the three signals' requests look the same down to this level.
  const records = decodeRecords(bytes);
  if (typeof records !== "string" && records.spans.length > 0) return records;
  throw new Error(`it holds metrics, logs of no agent's work or damaged spans (${request.rejected[0]})`);
}

export function itemsOf(decode: () => DecodedRequest | string, fault: (message: string) => Item): Item[] {
  try {
    const request = decode();
    if (typeof request === "string") return [skipped(`requests that hold ${request}, not traces`)];
    const { spans, rejected } = request;
    return [{ type: "spans", spans }, ...(rejected.length > 0 ? [fault(explainRejections(rejected))] : [])];
  } catch (error) {
    return [fault(messageOf(error))];
  }
}

async function* readRecords(chunks: AsyncIterable<Buffer>, layout: Framing | "json"): AsyncGenerator<Item> {
  if (layout === "json") {
    for await (const item of jsonRecordsOf(chunks)) {
      if (item.type === "problem") yield item;
      else {
        const fault = (message: string): Item => problem(message, item.line);
        yield* itemsOf(() => decodeJsonRecord(item.bytes), fault);
      }
    }
    return;
  }
  let record = 0;
  const fault = (message: string): Item => problem(`record ${record}: ${message}`);
  for await (const frame of framesOf(chunks, layout)) {
    record++;
    yield* itemsOf(() => decodeFrame(frame), fault);
  }
}

/** `head` is the start of the file's content, which decides the layout whatever the file is called. */
export function otlpSource(path: string, head: Buffer): Source | undefined {
  const layout = layoutOf(head);
  if (!layout) return undefined;
  const input = fileInput(path);
  return { format: "otlp", path, bytes: input.size, read: (onBytes) => readRecords(contentOf(input, onBytes), layout) };
}
