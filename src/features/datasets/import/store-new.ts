// The service's half of an import. It leaves out what the store has, so that a second import writes nothing.

import type { Delivery } from "../../../analysis/derive.ts";
import type { Log } from "../../../lib/log.ts";
import type { Metered } from "../../../model/usage.ts";
import { explainRejections } from "../../../otlp/replies.ts";
import type { Span } from "../../../otlp/span.ts";
import { Indexer } from "../../../pipeline/indexing/indexer.ts";
import { Ingest, REFUSALS } from "../../../pipeline/ingest.ts";
import { Screen } from "../../../pipeline/screen/screen.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { isRecorded } from "./already-recorded.ts";
import type { Deliver } from "./deliver.ts";

const idOf = ({ traceId, spanId }: Span): string => traceId + spanId;
const byTrace = (spans: Span[]): Map<string, Span[]> => Map.groupBy(spans, ({ traceId }) => traceId);
const isSame = (a: Span, b: Span): boolean => Buffer.compare(a.bytes, b.bytes) === 0;

/** What the content policies make of the spans of known traces. A guess at a span's agent is no match for anything. */
function screenedCopies(screen: Screen, sent: Map<string, Span[]>, stored: Map<string, Delivery[]>): Map<Span, Span> {
  const copies = new Map<Span, Span>();
  for (const [traceId, earlier] of stored) {
    const delivery = { owner: null, spans: sent.get(traceId) ?? [] };
    const { spans, undecided } = screen.pass(delivery, [...earlier, delivery]);
    for (const [index, span] of delivery.spans.entries()) copies.set(span, spans[index] as Span);
    for (const span of undecided) copies.delete(span);
  }
  return copies;
}

/** `held` has each span's known copies, and gains those that are picked. */
function pickNew(spans: Span[], isBuilt: boolean, held: Map<string, Span[]>, screened: Map<Span, Span>): Span[] {
  // Built spans also differ with a file's time, the time of the import or a fork's name, so a turn is new only if it has more to tell.
  const isAsFull = (copy: Span, span: Span): boolean =>
    copy.attributes.size >= span.attributes.size && copy.events.length >= span.events.length;
  const covers = (copy: Span, span: Span): boolean =>
    [span, screened.get(span) ?? span].some((form) => (isBuilt ? isAsFull : isSame)(copy, form));
  const unknown = spans.filter((span) => !held.get(idOf(span))?.some((copy) => covers(copy, span)));
  const fresh = isBuilt && unknown.length > 0 ? spans : unknown;
  for (const span of fresh) held.set(idOf(span), [span, ...(held.get(idOf(span)) ?? []).slice(0, 16)]);
  return fresh;
}

export function importer(stores: TrajectoryStores & Metered, log: Log): Deliver {
  let indexer: Indexer | undefined;
  /** It outlasts a request, as it holds the content that waits for its agent. */
  let ingest: Ingest | undefined;
  return async (parts, more) => {
    indexer ??= await Indexer.open(stores, log);
    ingest ??= new Ingest(stores, indexer);
    await ingest.admit();
    // Whether a turn is recorded already is asked of derived turns.
    if (parts.some(({ lineage }) => lineage?.length)) await indexer.catchUp();
    const sent = byTrace(parts.flatMap(({ spans }) => spans));
    const stored = await stores.traces.read([...sent.keys()]);
    const storedSpans = [...stored.values()].flat().flatMap(({ spans }) => spans);
    const held = Map.groupBy(storedSpans, idOf);
    const screened = screenedCopies(new Screen(await stores.rules.current()), sent, stored);
    const news = [];
    for (const { spans, rejected, lineage } of parts) {
      const already_recorded = await isRecorded(stores.turns, spans[0]?.traceId, lineage ?? []);
      const fresh = already_recorded ? [] : pickNew(spans, Boolean(lineage), held, screened);
      news.push({ already_recorded, rejected, fresh });
    }
    const traces = byTrace(news.flatMap(({ fresh }) => fresh)).values();
    const { refused } = await ingest.accept(() => ({ traces, rejected: [] }), null);
    if (!more) await ingest.finish();
    await indexer.deriveArrived(sent.size);
    return news.map(({ already_recorded, rejected, fresh }) => {
      const fates = Object.groupBy(fresh, ({ traceId }) => refused.get(traceId) ?? "stored");
      const tooLarge = fates.trace_too_large?.map(() => REFUSALS.trace_too_large) ?? [];
      const rejection = explainRejections([...rejected, ...tooLarge]) || null;
      return { already_recorded, new_spans: fates.stored?.length ?? 0, erased: "erased" in fates, rejection };
    });
  };
}
