import { statedAgent } from "../analysis/derive.ts";
import { discard } from "../lib/discard.ts";
import { Refusal } from "../lib/errors.ts";
import { EventLoopShare } from "../lib/event-loop-share.ts";
import type { Job } from "../lib/jobs.ts";
import { oneAtATime } from "../lib/one-at-a-time.ts";
import type { Metered } from "../model/usage.ts";
import { encodeProtobuf, type RequestByTrace } from "../otlp/protobuf.ts";
import type { Span } from "../otlp/span.ts";
import { arrivalOf } from "../storage/arrival.ts";
import {
  type Arrival,
  MAX_SENT_TRACE_BYTES,
  MAX_TRACE_BYTES,
  type RuleSet,
  type TrajectoryStores,
} from "../storage/span-store.ts";
import { type Append, groupCommits } from "./append.ts";
import type { Indexer } from "./indexing/indexer.ts";
import { Screen } from "./screen/screen.ts";
import { type Due, Withheld } from "./screen/withheld.ts";

/** Why the store may leave a trace's spans out. */
export const REFUSALS = {
  trace_too_large: `their trace already holds ${MAX_TRACE_BYTES / 2 ** 20} MiB, or ${MAX_SENT_TRACE_BYTES / 2 ** 30} GiB with repeats; start a new trace for each turn`,
  erased: "their trace, conversation or user was erased",
};
type Refused = keyof typeof REFUSALS;

export interface IngestResult {
  accepted: number;
  /** One reason for each span that was not stored. */
  rejected: string[];
  /** By trace. */
  refused: Map<string, Refused>;
}

/** An export, ready to be stored. It holds no decoded span, which take several times the room. */
interface Prepared {
  arrivals: Arrival[];
  rejected: string[];
  /** By trace, the spans whose agent is not known yet. */
  undecided: Map<string, Buffer>;
  /** The traces of which the export may tell whose they are. */
  telling: string[];
}

const REVIEW_MS = 250;

const ignore = (): void => {};
const spansIn = (arrivals: Arrival[]): number => arrivals.reduce((sum, { spanCount }) => sum + spanCount, 0);

/** The one way in for spans, whatever the transport: it screens an export, and appends it. */
export class Ingest {
  readonly #stores: TrajectoryStores & Metered;
  readonly #indexer: Indexer;
  readonly #withheld = new Withheld();
  readonly #append: Append;
  readonly #reviewing = oneAtATime();
  readonly #preparing = oneAtATime();

  constructor(stores: TrajectoryStores & Metered, indexer: Indexer) {
    this.#stores = stores;
    this.#indexer = indexer;
    this.#append = groupCommits(stores.traces);
  }

  /** Throws if the project is past a quota or its rate. Ask before reading an export. */
  admit(): Promise<void> {
    return this.#stores.usage.admitExport();
  }

  /** Resolves once the spans are on disk. `owner` is the agent that the sender's key is bound to. */
  async accept(decode: () => RequestByTrace, owner: string | null): Promise<IngestResult> {
    const ruleSet = await this.#stores.rules.current();
    // One export at a time, so that the first can be committed while the next is prepared.
    const prepared = this.#preparing(async () => {
      // Exports that were let in together have not paid the rate yet.
      this.#stores.usage.requireRate();
      return this.#prepare(decode(), owner, ruleSet);
    });
    const { arrivals, rejected, undecided, telling } = await prepared;
    const results = await this.#append(arrivals);
    this.#indexer.noteAppended(arrivals);
    for (const { body } of arrivals) discard(body);
    const refused = new Map<string, Refused>();
    const reasons: string[][] = [];
    for (const [index, { traceId, spanCount }] of arrivals.entries()) {
      const result = results[index];
      if (result !== "trace_too_large" && result !== "erased") continue;
      refused.set(traceId, result);
      reasons.push(Array(spanCount).fill(REFUSALS[result]));
      undecided.delete(traceId);
    }
    for (const [traceId, body] of undecided) this.#withheld.add(traceId, body);
    const told = telling.filter((traceId) => this.#withheld.has(traceId));
    const due = this.#withheld.isFull
      ? this.#withheld.due(false)
      : told.map((traceId) => ({ traceId, isFinal: false }));
    // The export is on disk. If this fails, `releasing` tries again and logs why.
    if (due.length > 0) await this.#review(due).catch(ignore);
    const leftOut = reasons.flat();
    return { accepted: spansIn(arrivals) - leftOut.length, rejected: rejected.concat(leftOut), refused };
  }

  async #prepare({ traces, rejected }: RequestByTrace, owner: string | null, ruleSet: RuleSet): Promise<Prepared> {
    const arrivals: Arrival[] = [];
    const [undecided, telling]: [Prepared["undecided"], string[]] = [new Map(), []];
    const screen = new Screen(ruleSet);
    const share = new EventLoopShare();
    for (const sent of traces) {
      this.#stores.usage.noteDecoded(sent.length);
      if (owner !== null && sent.some((span) => (statedAgent(span) ?? owner) !== owner)) {
        throw new Refusal("forbidden", `this key is bound to the agent "${owner}", and the spans name another`);
      }
      const screened = screen.pass({ owner, spans: sent });
      const arrival = arrivalOf({ owner, spans: screened.spans });
      arrival.counted = sent.map(({ spanId, bytes }) => ({ spanId, size: bytes.length }));
      arrivals.push(arrival);
      const isUndecided = screened.undecided.length > 0;
      if (isUndecided) undecided.set(arrival.traceId, Buffer.from(encodeProtobuf(screened.undecided)));
      if (!isUndecided || arrival.hasRoot) telling.push(arrival.traceId);
      // A commit takes several exchanges with the database. Answered meanwhile, it runs beside this work.
      if (share.isSpent) await share.giveWay();
    }
    this.#stores.usage.noteDecoded(rejected.length);
    await screen.rememberServices(this.#stores.policies);
    return { arrivals, rejected, undecided, telling };
  }

  /** Stores withheld content as its agents become known. */
  readonly releasing: Job = {
    task: "store withheld content",
    step: () => this.#review(this.#withheld.due(false)).then(() => REVIEW_MS),
    retryMs: 4 * REVIEW_MS,
    dueAt: async () => (this.#withheld.isEmpty ? undefined : Date.now()),
  };

  /** For when no more spans will come: what is still withheld is decided on what is known. */
  finish(): Promise<void> {
    return this.#review(this.#withheld.due(true));
  }

  #review(due: Due[]): Promise<void> {
    if (due.length === 0) return Promise.resolve();
    return this.#reviewing(async () => {
      const screen = new Screen(await this.#stores.rules.current());
      for (const trace of due) {
        await this.#withheld.review(trace.traceId, (spans) => this.#release(screen, spans, trace));
      }
      await screen.rememberServices(this.#stores.policies);
    });
  }

  /** Gives the spans that wait on. Those of a trace that was erased meanwhile are forgotten. */
  async #release(screen: Screen, held: Span[], { traceId, isFinal }: Due): Promise<Span[]> {
    const stored = (await this.#stores.traces.read([traceId])).get(traceId);
    if (!stored) return [];
    const sent = { owner: null, spans: held };
    const { spans, undecided } = screen.pass(sent, [...stored, sent], isFinal);
    const waiting = new Set(undecided);
    const delivery = { owner: null, spans: spans.filter((_, index) => !waiting.has(held[index] as Span)) };
    if (delivery.spans.length > 0) await this.#append([arrivalOf(delivery)]);
    return undecided;
  }
}
