import { discard } from "../domain/discard.ts";
import { Refusal } from "../domain/errors.ts";
import { Screen } from "../keeping/screen.ts";
import type { RequestByTrace } from "../otlp/protobuf.ts";
import { explainRejections } from "../otlp/replies.ts";
import { arrivalOf } from "./arrival.ts";
import { statedAgent } from "./derive.ts";
import { LoopShare } from "./loop-share.ts";
import type { Projector } from "./projector.ts";
import { type Arrival, type ArrivalResult, MAX_TRACE_BYTES, type RuleSet, type TrajectoryStores } from "./stores.ts";

export const TRACE_TOO_LARGE = `their trace already holds ${MAX_TRACE_BYTES / 2 ** 20} MiB; start a new trace for each turn`;

export interface IngestResult {
  accepted: number;
  /** One reason for each span that was not stored. */
  rejected: string[];
  /** The traces that had no room for their spans. */
  fullTraces: string[];
}

/** An export, ready to be stored. It holds no decoded span, which take several times the room. */
interface Prepared {
  arrivals: Arrival[];
  rejected: string[];
}

interface Waiter extends PromiseWithResolvers<ArrivalResult[]> {
  arrivals: Arrival[];
}

const ignore = (): void => {};
const spansIn = (arrivals: Arrival[]): number => arrivals.reduce((sum, { spanCount }) => sum + spanCount, 0);

/** The one way in for spans, whatever the transport. Requests that wait together share one synced commit. */
export class Ingest {
  readonly #stores: TrajectoryStores;
  readonly #projector: Projector;
  #waiters: Waiter[] = [];
  #preparing: Promise<unknown> = Promise.resolve();
  #isCommitting = false;

  constructor(stores: TrajectoryStores, projector: Projector) {
    this.#stores = stores;
    this.#projector = projector;
  }

  /** Resolves once the spans are on disk. `owner` is the agent that the sender's key is bound to. */
  async accept(decode: () => RequestByTrace, owner: string | null): Promise<IngestResult> {
    const ruleSet = await this.#projector.refresh();
    // One export at a time, so that the first can be committed while the next is prepared.
    const prepared = this.#preparing.then(() => this.#prepare(decode(), owner, ruleSet));
    this.#preparing = prepared.then(ignore, ignore);
    const { arrivals, rejected } = await prepared;
    const results = await this.#commit(arrivals);
    for (const { body } of arrivals) discard(body);
    const refused = arrivals.filter((_, index) => results[index] === "trace_too_large");
    return {
      accepted: spansIn(arrivals) - spansIn(refused),
      rejected: rejected.concat(Array(spansIn(refused)).fill(TRACE_TOO_LARGE)),
      fullTraces: refused.map(({ traceId }) => traceId),
    };
  }

  async #prepare({ traces, rejected }: RequestByTrace, owner: string | null, ruleSet: RuleSet): Promise<Prepared> {
    const arrivals: Arrival[] = [];
    const screen = new Screen(ruleSet, owner);
    const share = new LoopShare();
    for (const sent of traces) {
      if (owner !== null && sent.some((span) => (statedAgent(span) ?? owner) !== owner)) {
        throw new Refusal("forbidden", `this key is bound to the agent "${owner}", and the spans name another`);
      }
      const delivery = { owner, spans: screen.pass(sent) };
      arrivals.push(arrivalOf(delivery, this.#projector.index([delivery])));
      // A commit takes several exchanges with the database. Answered meanwhile, it runs beside this work.
      if (share.isSpent) await share.giveWay();
    }
    if (arrivals.length === 0 && rejected.length > 0) throw new Refusal("invalid", explainRejections(rejected));
    await screen.rememberServices(this.#stores.policies);
    return { arrivals, rejected };
  }

  async #commit(arrivals: Arrival[]): Promise<ArrivalResult[]> {
    if (arrivals.length === 0) return [];
    const waiter = { arrivals, ...Promise.withResolvers<ArrivalResult[]>() };
    this.#waiters.push(waiter);
    if (!this.#isCommitting) void this.#drain();
    return waiter.promise.catch((cause) => {
      throw new Refusal("unavailable", "the spans could not be stored; retry shortly", { cause });
    });
  }

  async #drain(): Promise<void> {
    this.#isCommitting = true;
    while (this.#waiters.length > 0) {
      const group = this.#waiters;
      this.#waiters = [];
      try {
        const results = await this.#stores.traces.append(group.flatMap(({ arrivals }) => arrivals));
        for (const { arrivals, resolve } of group) resolve(results.splice(0, arrivals.length));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.#isCommitting = false;
  }
}
