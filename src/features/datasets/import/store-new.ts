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

/** `held` has each span's known copies, and gains those that are picked. */
function pickNew(spans: Span[], isBuilt: boolean, held: Map<string, Span[]>): Span[] {
  const masked = rewriter([masking(BY_DEFAULT)]);
  // Built spans also differ with a file's time or a fork's name, so a turn is new only if it has more to tell.
  const covers = (copy: Span, span: Span): boolean =>
    isBuilt ? copy.attributes.size >= span.attributes.size : isSame(copy, span) || isSame(copy, masked(span));
  const unknown = spans.filter((span) => !held.get(idOf(span))?.some((copy) => covers(copy, span)));
  const fresh = isBuilt && unknown.length > 0 ? spans : unknown;
  for (const span of fresh) held.set(idOf(span), [span, ...(held.get(idOf(span)) ?? []).slice(0, 16)]);
  return fresh;
}

type Importer = (parts: ImportPart[], more: boolean) => Promise<ImportResult[]>;

export function importer(stores: TrajectoryStores, log: Log): Importer {
  let indexer: Indexer | undefined;
  /** It outlasts a request, as it holds the content that waits for its agent. */
  let ingest: Ingest | undefined;
  return async (parts, more) => {
    indexer ??= await Indexer.open(stores, log);
    ingest ??= new Ingest(stores, indexer);
    // Whether a turn is recorded already is asked of derived turns.
    if (parts.some(({ lineage }) => lineage)) await indexer.catchUp();
    const decoded = parts.map(({ spans, lineage }) => ({ ...decodeProtobuf(Buffer.from(spans, "base64")), lineage }));
    const traceIds = new Set(decoded.flatMap(({ spans }) => spans.map(({ traceId }) => traceId)));
    const stored = [...(await stores.traces.read([...traceIds])).values()].flat().flatMap(({ spans }) => spans);
    const held = Map.groupBy(stored, idOf);
    const news = [];
    for (const { spans, rejected, lineage } of decoded) {
      const already_recorded = await isRecorded(stores.turns, spans[0]?.traceId, lineage ?? []);
      news.push({ already_recorded, rejected, fresh: already_recorded ? [] : pickNew(spans, Boolean(lineage), held) });
    }
    const added = news.flatMap(({ fresh }) => fresh);
    const traces = Map.groupBy(added, ({ traceId }) => traceId).values();
    const { refused } = await ingest.accept(() => ({ traces, rejected: [] }), null);
    if (!more) await ingest.finish();
    return news.map(({ already_recorded, rejected, fresh }) => {
      const fates = Object.groupBy(fresh, ({ traceId }) => refused.get(traceId) ?? "stored");
      const tooLarge = fates.trace_too_large?.map(() => REFUSALS.trace_too_large) ?? [];
      const rejection = explainRejections([...rejected, ...tooLarge]) || null;
      return { already_recorded, new_spans: fates.stored?.length ?? 0, erased: "erased" in fates, rejection };
    });
  };
}
