import { aliasesOf } from "../analysis/aliases.ts";
import {
  DERIVATION_VERSION,
  type Delivery,
  type DerivedTurn,
  deriveWithReleases,
  placeholderTurns,
} from "../analysis/derive.ts";
import { evaluationsOf } from "../analysis/evaluations.ts";
import { mentionsOf } from "../analysis/mentions.ts";
import { outlineOf } from "../analysis/outline.ts";
import { indexTurn } from "../analysis/summary.ts";
import { EventLoopShare } from "../lib/event-loop-share.ts";
import type { Job } from "../lib/jobs.ts";
import type { Log } from "../lib/log.ts";
import type { Derivation, Derived, RuleSet, TrajectoryStores } from "../storage/span-store.ts";

/** Other processes write to the store too, so it is polled rather than signalled. */
const POLL_MS = 150;
const RETRY_MS = 1000;
/** A trace that keeps growing gets a tenth of the time, once deriving it takes this long. */
const [COSTLY_MS, REST_FACTOR] = [50, 9];

/** Keeps stored turns in step with the spans and the rules. What is left to do is in the store, so a crash loses none of it. */
export class Indexer {
  readonly #stores: TrajectoryStores;
  readonly #log: Log;
  /** By trace, until when the background leaves it alone. */
  readonly #resting = new Map<string, number>();

  private constructor(stores: TrajectoryStores, log: Log) {
    this.#stores = stores;
    this.#log = log;
  }

  static async open(stores: TrajectoryStores, log: Log): Promise<Indexer> {
    await stores.rules.adoptDerivation(DERIVATION_VERSION);
    return new Indexer(stores, log);
  }

  /** A fault in deriving must not cost the spans: they are kept and listed, and a later version rebuilds them. */
  index(deliveries: Delivery[], ruleSet: RuleSet): Derived {
    let derived: Derived;
    try {
      derived = this.#stored(deliveries, deriveWithReleases(ruleSet, deliveries));
    } catch (fault) {
      derived = this.#stored([], placeholderTurns(deliveries, fault));
    }
    return { ...derived, mentions: mentionsOf(deliveries, derived.turns) };
  }

  #stored(deliveries: Delivery[], turns: DerivedTurn[]): Derived {
    const { fault, trajectory } = turns[0] ?? {};
    if (fault) this.#log.error({ err: fault, trace_id: trajectory?.trace_id }, "could not derive a trace's turns");
    return {
      turns: turns.map(({ trajectory }) => indexTurn(trajectory)),
      outline: outlineOf(deliveries, turns),
      ...evaluationsOf(deliveries, turns, aliasesOf(deliveries, turns)),
    };
  }

  /** For when a trace's root has come, so that its turn is seen to end at once. */
  wake(traceId: string): void {
    this.#resting.delete(traceId);
  }

  #stillResting(): string[] {
    for (const [traceId, until] of this.#resting) if (until <= performance.now()) this.#resting.delete(traceId);
    return [...this.#resting.keys()];
  }

  /** Derives one batch of stale traces and says whether others were left waiting. */
  async step(except: string[] = []): Promise<boolean> {
    const { traces, rules } = this.#stores;
    const ruleSet = await rules.current();
    const { batch: stale, hasMore } = await traces.stale(ruleSet.generation, except);
    if (stale.length === 0) return false;
    const stored = await traces.read(stale.map(({ traceId }) => traceId));
    const derivations: Derivation[] = [];
    const [costly, share] = [new Map<string, number>(), new EventLoopShare()];
    for (const trace of stale) {
      const before = performance.now();
      const derived = this.index(stored.get(trace.traceId) ?? [], ruleSet);
      const tookMs = performance.now() - before;
      if (tookMs > COSTLY_MS && derived.turns.some(({ complete }) => !complete)) costly.set(trace.traceId, tookMs);
      derivations.push({ ...trace, ...derived });
      if (share.isSpent) await share.giveWay();
    }
    await traces.replaceTurns(derivations, ruleSet.generation);
    for (const [traceId, tookMs] of costly) this.#resting.set(traceId, performance.now() + REST_FACTOR * tookMs);
    return hasMore;
  }

  async catchUp(): Promise<void> {
    while (await this.step());
  }

  /** Derives the spans that this version has not read. Bounded, since under steady ingest some are always waiting. */
  async deriveUnread(): Promise<void> {
    const { traces, rules } = this.#stores;
    let steps = await traces.countStale((await rules.current()).generation);
    while (steps-- > 0 && (await traces.hasUnread()) && (await this.step()));
  }

  readonly job: Job = {
    task: "update trajectories",
    // The pause also spares deriving a long turn again for each of its requests.
    step: async () => ((await this.step(this.#stillResting())) ? 0 : POLL_MS),
    retryMs: RETRY_MS,
  };
}
