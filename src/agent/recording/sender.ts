import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { truncate } from "../../lib/text.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { CONTENT_ATTRIBUTES } from "../../model/recording/describe.ts";
import { type Batch, type SpanRecord, toReadableSpans } from "../../model/recording/spans.ts";
import type { Spool } from "../../model/spool/spool.ts";
import type { Answer, Transport } from "./transport.ts";

const TOO_LARGE = 413;
const BLAMES_THE_BATCH = new Set([400, TOO_LARGE, 422]);
const COME_BACK_LATER = new Set([429, 502, 503, 504]);
const CHECK_KEY = "; check the recorder's key";
const ADVICE: Record<number, string> = { 401: CHECK_KEY, 403: CHECK_KEY, 429: "; past a quota or a rate" };
const MAX_RETRY_AFTER_MS = 60_000;
const MAX_REASON_LENGTH = 300;

/** Why spans were not taken. `status` is absent when the endpoint was unreachable or asked us to come back later. */
export interface SendFailure {
  status?: number;
  message: string;
  /** Set when it asked us to come back later. */
  retryAfterMs?: number;
}

function failureOf({ status, retryAfter = "" }: Answer): SendFailure {
  const message = `HTTP ${status}${ADVICE[status] ?? ""}`;
  if (!COME_BACK_LATER.has(status)) return { status, message };
  const wait = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return { message, retryAfterMs: wait > 0 ? Math.min(wait, MAX_RETRY_AFTER_MS) : 0 };
}

function withoutContent(span: SpanRecord): SpanRecord {
  const kept = Object.entries(span.attributes).filter(([name]) => !CONTENT_ATTRIBUTES.includes(name));
  return { ...span, attributes: { ...Object.fromEntries(kept), [SPANWHEEL.truncated]: true } };
}

/** Spans that the endpoint rejected for good while it took the rest. OTLP does not say which they were. */
function rejectedIn(body: Buffer): { rejectedSpans?: number; errorMessage?: string } {
  try {
    return ProtobufTraceSerializer.deserializeResponse(body).partialSuccess ?? {};
  } catch {
    // Some endpoints acknowledge in JSON.
    return {};
  }
}

/** Posts batches, and narrows a refused one down to the spans at fault. */
export class Sender {
  readonly #transport: Transport;
  readonly #spool: Spool;

  constructor(transport: Transport, spool: Spool) {
    this.#transport = transport;
    this.#spool = spool;
  }

  /** Returns nothing once every span is taken or rejected for good; otherwise the batch must be kept. */
  async send(batch: Batch, signal: AbortSignal): Promise<SendFailure | undefined> {
    const refusal = await this.#post(batch, signal);
    if (!refusal || !BLAMES_THE_BATCH.has(refusal.status ?? 0)) return refusal;
    // An address that answers 400 to anything, such as a TLS port spoken to in plain text, must not empty the spool.
    if (refusal.status !== TOO_LARGE && (await this.#post({ ...batch, spans: [] }, signal))) return refusal;

    const [first, ...others] = batch.spans;
    if (others.length > 0) {
      const half = Math.ceil(batch.spans.length / 2);
      // The second half may hold the turn that loses a span in the first.
      const part = (from: number, to?: number): Batch =>
        this.#spool.withLosses({ ...batch, spans: batch.spans.slice(from, to) });
      return (await this.send(part(0, half), signal)) ?? (await this.send(part(half), signal));
    }
    if (first && CONTENT_ATTRIBUTES.some((name) => name in first.attributes)) {
      return this.send({ ...batch, spans: [withoutContent(first)] }, signal);
    }
    if (first) this.#spool.drop([first], `the endpoint refused them with ${refusal.message}`);
    return undefined;
  }

  async #post(batch: Batch, signal: AbortSignal): Promise<SendFailure | undefined> {
    const body = ProtobufTraceSerializer.serializeRequest(toReadableSpans(batch)) ?? new Uint8Array();
    const answer = await this.#transport.post(body, signal).catch((error: NodeJS.ErrnoException) => error);
    if (answer instanceof Error) return { message: answer.message || (answer.code ?? "no answer") };
    if (answer.status < 200 || answer.status > 299) return failureOf(answer);
    const { rejectedSpans = 0, errorMessage } = rejectedIn(answer.body);
    const reason = truncate(errorMessage || "no reason given", MAX_REASON_LENGTH).replace(/\p{Cc}/gu, " ");
    const rejected = Math.min(rejectedSpans, batch.spans.length);
    if (rejected > 0) this.#spool.onDrop(rejected, `the endpoint rejected them: ${reason}`);
    return undefined;
  }
}
