import { BY_DEFAULT } from "../../../model/content-policy.ts";
import type { Span } from "../../../otlp/span.ts";
import { type Ingest, REFUSALS } from "../../../pipeline/ingest.ts";
import { masking } from "../../../pipeline/screen/mask-spans.ts";
import { type Rewrite, rewriter } from "../../../pipeline/screen/rewrite.ts";
import type { SpanStore } from "../../../storage/span-store.ts";

const BATCH_BYTES = 4 * 1024 * 1024;
const BATCH_SPANS = 4000;

export interface Parcel {
  spans: Span[];
  /** Whether we made the spans, all of one turn, rather than read them. */
  isBuilt: boolean;
  onNew(spans: number): void;
  onRejected(reasons: string[]): void;
  onErased(): void;
}

const idOf = ({ traceId, spanId }: Span): string => traceId + spanId;

function newSpansOf({ spans, isBuilt }: Parcel, held: Map<string, Span[]>, masked: Rewrite): Span[] {
  const isHeld = (span: Span, covers: (copy: Span) => boolean): boolean => held.get(idOf(span))?.some(covers) ?? false;
  const isSame = (a: Span, b: Span): boolean => Buffer.compare(a.bytes, b.bytes) === 0;
  if (!isBuilt)
    return spans.filter((span) => !isHeld(span, (copy) => isSame(copy, span) || isSame(copy, masked(span))));
  // Built spans also differ with a file's time or a fork's name, so a turn is new only if it has more to tell.
  return spans.every((span) => isHeld(span, (copy) => copy.attributes.size >= span.attributes.size)) ? [] : spans;
}

/** Passes spans to `Ingest` in batches, without those that the store has: a second import writes nothing. */
export class Intake {
  readonly #traces: SpanStore;
  readonly #ingest: Ingest;
  #parcels: Parcel[] = [];
  #load = 0;

  constructor(traces: SpanStore, ingest: Ingest) {
    this.#traces = traces;
    this.#ingest = ingest;
  }

  async add(parcel: Parcel): Promise<void> {
    this.#parcels.push(parcel);
    for (const { bytes } of parcel.spans) this.#load += Math.max(bytes.length, BATCH_BYTES / BATCH_SPANS);
    if (this.#load >= BATCH_BYTES) await this.flush();
  }

  async flush(): Promise<void> {
    const parcels = this.#parcels;
    [this.#parcels, this.#load] = [[], 0];
    const traceIds = new Set(parcels.flatMap(({ spans }) => spans.map(({ traceId }) => traceId)));
    const deliveries = [...(await this.#traces.read([...traceIds])).values()].flat();
    const held = Map.groupBy(
      deliveries.flatMap(({ spans }) => spans),
      idOf,
    );
    const masked = rewriter([masking(BY_DEFAULT)]);
    const news = parcels.map((parcel) => {
      const fresh = newSpansOf(parcel, held, masked);
      for (const span of fresh) held.set(idOf(span), [span, ...(held.get(idOf(span)) ?? []).slice(0, 16)]);
      return { parcel, fresh };
    });
    const traces = Map.groupBy(
      news.flatMap(({ fresh }) => fresh),
      ({ traceId }) => traceId,
    ).values();
    const { refused } = await this.#ingest.accept(() => ({ traces, rejected: [] }), null);
    for (const { parcel, fresh } of news) {
      const { stored, trace_too_large, erased } = Object.groupBy(
        fresh,
        ({ traceId }) => refused.get(traceId) ?? "stored",
      );
      if (stored) parcel.onNew(stored.length);
      if (trace_too_large) parcel.onRejected(trace_too_large.map(() => REFUSALS.trace_too_large));
      if (erased) parcel.onErased();
    }
  }
}
