// The service's half of an import. It leaves out what the store has, so that a second import writes nothing.
import type { ImportPart, ImportResult } from "../../../api/datasets.ts";
import type { Log } from "../../../lib/log.ts";
import { BY_DEFAULT } from "../../../model/content-policy.ts";
import { decodeProtobuf } from "../../../otlp/protobuf.ts";
import { explainRejections } from "../../../otlp/replies.ts";
import type { Span } from "../../../otlp/span.ts";
import { Indexer } from "../../../pipeline/indexer.ts";
import { Ingest, REFUSALS } from "../../../pipeline/ingest.ts";
import { masking } from "../../../pipeline/screen/mask-spans.ts";
import { rewriter } from "../../../pipeline/screen/rewrite.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { isRecorded } from "./already-recorded.ts";

const idOf = ({ traceId, spanId }: Span): string => traceId + spanId;
const isSame = (a: Span, b: Span): boolean => Buffer.compare(a.bytes, b.bytes) === 0;

/** Gives a function that picks the spans which are neither stored nor picked before. */
async function newSpanFilter(
  { traces }: TrajectoryStores,
  all: Span[],
): Promise<(spans: Span[], isBuilt: boolean) => Span[]> {
  const deliveries = [...(await traces.read([...new Set(all.map(({ traceId }) => traceId))])).values()].flat();
  const stored = deliveries.flatMap(({ spans }) => spans);
  const held = Map.groupBy(stored, idOf);
  const masked = rewriter([masking(BY_DEFAULT)]);
  const isNew = (span: Span): boolean =>
    !held.get(idOf(span))?.some((copy) => isSame(copy, span) || isSame(copy, masked(span)));
  // Built spans also differ with a file's time or a fork's name, so a turn is new only if it has more to tell.
  const tellsMore = (span: Span): boolean =>
    !held.get(idOf(span))?.some((copy) => copy.attributes.size >= span.attributes.size);
  return (spans, isBuilt) => {
    const fresh = isBuilt ? (spans.some(tellsMore) ? spans : []) : spans.filter(isNew);
    for (const span of fresh) held.set(idOf(span), [span, ...(held.get(idOf(span)) ?? []).slice(0, 16)]);
    return fresh;
  };
}

export function importer(
  stores: TrajectoryStores,
  log: Log,
): (parts: ImportPart[], more: boolean) => Promise<ImportResult[]> {
  let indexer: Indexer | undefined;
  /** It outlasts a request, as it holds the content that waits for its agent. */
  let ingest: Ingest | undefined;
  return async (parts, more) => {
    indexer ??= await Indexer.open(stores, log);
    ingest ??= new Ingest(stores, indexer);
    // Whether a turn is recorded already is asked of derived turns.
    if (parts.some(({ lineage }) => lineage)) await indexer.catchUp();
    const decoded = parts.map(({ spans, lineage }) => ({ ...decodeProtobuf(Buffer.from(spans, "base64")), lineage }));
    const newOf = await newSpanFilter(
      stores,
      decoded.flatMap(({ spans }) => spans),
    );
    const news = [];
    for (const { spans, rejected, lineage } of decoded) {
      const already_recorded = await isRecorded(stores.turns, spans[0]?.traceId, lineage ?? []);
      news.push({ already_recorded, rejected, fresh: already_recorded ? [] : newOf(spans, lineage !== undefined) });
    }
    const traces = Map.groupBy(
      news.flatMap(({ fresh }) => fresh),
      ({ traceId }) => traceId,
    ).values();
    const { refused } = await ingest.accept(() => ({ traces, rejected: [] }), null);
    if (!more) await ingest.finish();
    return news.map(({ already_recorded, rejected, fresh }) => {
      const {
        stored = [],
        trace_too_large = [],
        erased,
      } = Object.groupBy(fresh, ({ traceId }) => refused.get(traceId) ?? "stored");
      const rejection =
        explainRejections([...rejected, ...trace_too_large.map(() => REFUSALS.trace_too_large)]) || null;
      return { already_recorded, new_spans: stored.length, erased: erased !== undefined, rejection };
    });
  };
}
