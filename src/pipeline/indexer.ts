import { setImmediate as yieldToRequests } from "node:timers/promises";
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
import type { Job } from "../lib/jobs.ts";
import type { Log } from "../lib/log.ts";
import type { Derivation, Derived, RuleSet, TrajectoryStores } from "../storage/span-store.ts";

/** Other processes write to the store too, so it is polled rather than signalled. */
const POLL_MS = 150;
const RETRY_MS = 1000;
const TRACES_BETWEEN_YIELDS = 20;

/** Keeps stored turns in step with the spans and the rules. What is left to do is in the store, so a crash loses none of it. */
export class Indexer {
  readonly #stores: TrajectoryStores;
  readonly #log: Log;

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

  /** Derives one batch of stale traces and says whether others were left waiting. */
  async step(): Promise<boolean> {
    const { traces, rules } = this.#stores;
    const ruleSet = await rules.current();
    const { batch: stale, hasMore } = await traces.stale(ruleSet.generation);
    if (stale.length === 0) return false;
    const stored = await traces.read(stale.map(({ traceId }) => traceId));
    const derivations: Derivation[] = [];
    for (const trace of stale) {
      derivations.push({ ...trace, ...this.index(stored.get(trace.traceId) ?? [], ruleSet) });
      if (derivations.length % TRACES_BETWEEN_YIELDS === 0) await yieldToRequests();
    }
    await traces.replaceTurns(derivations, ruleSet.generation);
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
    step: async () => ((await this.step()) ? 0 : POLL_MS),
    retryMs: RETRY_MS,
  };
}
