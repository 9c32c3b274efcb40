import { setTimeout as sleep } from "node:timers/promises";
import { DERIVATION_VERSION } from "../../analysis/derive.ts";
import type { Job } from "../../lib/jobs.ts";
import type { Log } from "../../lib/log.ts";
import { oneAtATime } from "../../lib/one-at-a-time.ts";
import { together } from "../../storage/engine.ts";
import { bytesIn } from "../../storage/pieces.ts";
import type { Arrival, Cause, StaleTrace, TrajectoryStores, Urgency } from "../../storage/span-store.ts";
import { Backlog } from "./backlog.ts";
import { Batch } from "./batch.ts";
import { LargeTraces } from "./large-traces.ts";
import { LARGE_TRACE_BYTES } from "./last-turn.ts";

/** Other processes write to the store too, so it is polled rather than signalled. */
const POLL_MS = 250;
const RETRY_MS = 1000;
const [BATCH_TRACES, BATCH_BYTES] = [250, 2.5 * 1024 * 1024];
/** While one batch is derived, the one before is written. */
const BATCHES: Record<Cause, number> = { arrived: 8, outdated: 2, unsearched: 2 };
const CAUSES = Object.keys(BATCHES) as Cause[];
/** With more than this waiting for a second round in a row, turns are stored first and their text for search follows. */
const BEHIND_BYTES = 4 * 1024 * 1024;
/** What a reader waits for, at most. */
const FRESH = { bytes: 512 * 1024, traces: 100, ms: 1000 };

interface Round {
  count: number;
  hasMore: boolean;
}

const bytesToRead = ({ openAt, newSize, sentSize }: StaleTrace): number => (openAt === undefined ? sentSize : newSize);
const isLarge = ({ sentSize }: StaleTrace): boolean => sentSize > LARGE_TRACE_BYTES;

function batchesOf(traces: StaleTrace[]): StaleTrace[][] {
  const batches: StaleTrace[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const trace of traces) {
    if (bytes >= BATCH_BYTES || batches.at(-1)?.length === BATCH_TRACES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(trace);
    bytes += bytesToRead(trace);
  }
  return batches;
}

/** Keeps stored turns in step with the spans and the rules. What is left to do is in the store, so a crash loses none of it. */
export class Indexer {
  readonly #stores: TrajectoryStores;
  readonly #log: Log;
  readonly #large = new LargeTraces();
  readonly #lanes = { arrived: oneAtATime(), outdated: oneAtATime(), unsearched: oneAtATime() };
  readonly backlog = new Backlog(() => this.#waitingBytes());
  readonly #queued = new Map<string, Promise<Round>>();
  #fullRounds = 0;

  constructor(stores: TrajectoryStores, log: Log) {
    this.#stores = stores;
    this.#log = log;
  }

  /** Also makes every trace stale that an earlier version of the code derived. */
  static async open(stores: TrajectoryStores, log: Log): Promise<Indexer> {
    await stores.rules.adoptDerivation(DERIVATION_VERSION);
    return new Indexer(stores, log);
  }

  noteAppended(arrivals: Arrival[]): void {
    for (const { traceId, body, pieces, hasRoot } of arrivals) {
      this.backlog.add(body.length + bytesIn(pieces));
      if (hasRoot) this.#large.wake(traceId);
    }
  }

  readonly jobs: Job[] = [
    {
      task: "index new spans",
      step: async () => ((await this.#round("arrived", "due")).hasMore || this.#fullRounds > 0 ? 0 : POLL_MS),
      retryMs: RETRY_MS,
      finish: () => this.#large.finish(),
      dueAt: async () => ((await this.isBehind()) ? Date.now() : undefined),
    },
    {
      task: "update trajectories",
      step: async () => {
        for (const cause of this.#fullRounds > 0 ? [] : (["outdated", "unsearched"] as const))
          if ((await this.#round(cause, "due")).hasMore) return 0;
        return 2 * POLL_MS;
      },
      retryMs: RETRY_MS,
    },
  ];

  async isBehind(): Promise<boolean> {
    const { traces, rules } = this.#stores;
    return (await traces.countUnsearched((await rules.current()).generation)) > 0;
  }

  /** Lets a reader see what was just sent, unless the index is far behind. It never fails the read. */
  async freshen({ withText }: { withText: boolean }): Promise<void> {
    const { traces, rules } = this.#stores;
    const catchUp = async (): Promise<void> => {
      const bytes = await this.#waitingBytes();
      if (bytes > FRESH.bytes) return;
      if (bytes > 0) await this.#round("arrived", "now");
      const unsearched = withText ? await traces.countUnsearched((await rules.current()).generation) : 0;
      if (unsearched > 0 && unsearched <= FRESH.traces) await this.#round("unsearched", "now");
    };
    const patience = new AbortController();
    await Promise.race([catchUp(), sleep(FRESH.ms, undefined, patience)]).catch(() => {});
    patience.abort(null);
  }

  /** Derives some of the stale traces and says whether others were left waiting. */
  async step(): Promise<boolean> {
    let hasMore = false;
    for (const cause of CAUSES) hasMore = (await this.#round(cause, "all")).hasMore || hasMore;
    return hasMore;
  }

  async catchUp(): Promise<void> {
    while (await this.step());
  }

  /** Derives the spans that this version has not read. Bounded, since under steady ingest some are always waiting. */
  deriveUnread(): Promise<void> {
    return this.#drainAll(() => this.#stores.traces.hasUnread());
  }

  /** Gives search all the text that has arrived so far. */
  deriveUnsearched(): Promise<void> {
    return this.#drainAll(async () => true);
  }

  /** For whoever appends with no service to follow. */
  deriveArrived(traceCount: number): Promise<void> {
    return this.#drain("arrived", traceCount, async () => true);
  }

  /** What a service left when it stopped. While spans still arrive, one runs and sees to them. */
  deriveLeftOver(): Promise<void> {
    const { traces } = this.#stores;
    const isLeftOver = async (): Promise<boolean> =>
      (await this.#waitingBytes()) > 0 && Date.now() - Number(await traces.lastArrival()) > FRESH.ms;
    return this.#drain("arrived", Number.POSITIVE_INFINITY, isLeftOver);
  }

  async #drainAll(isNeeded: () => Promise<boolean>): Promise<void> {
    const { traces, rules } = this.#stores;
    const atMost = await traces.countUnsearched((await rules.current()).generation);
    for (const cause of CAUSES) await this.#drain(cause, atMost, isNeeded);
  }

  async #drain(cause: Cause, atMost: number, isNeeded: () => Promise<boolean>): Promise<void> {
    for (let left = atMost; left > 0 && (await isNeeded()); ) {
      const { count, hasMore } = await this.#round(cause, "all");
      left = hasMore ? left - count : 0;
    }
  }

  #waitingBytes(): Promise<number> {
    return this.#stores.traces.backlog(this.#large.setAside("arrived"));
  }

  /** Callers share a round that has not begun, so that many readers queue no more than one. */
  #round(cause: Cause, urgency: Urgency): Promise<Round> {
    const name = `${cause} ${urgency}`;
    const round =
      this.#queued.get(name) ??
      this.#lanes[cause](() => {
        this.#queued.delete(name);
        return this.#runRound(cause, urgency);
      });
    this.#queued.set(name, round);
    return round;
  }

  async #runRound(cause: Cause, urgency: Urgency): Promise<Round> {
    const { traces, rules } = this.#stores;
    const ruleSet = await rules.current();
    const stale = await traces.stale(cause, {
      generation: ruleSet.generation,
      limit: BATCHES[cause] * BATCH_TRACES + 1,
      except: urgency === "all" ? [] : this.#large.setAside(cause),
      urgency,
    });
    if (cause === "arrived") {
      const waiting = stale.reduce((sum, { newSize }) => sum + newSize, 0);
      const isFull = waiting > BEHIND_BYTES || stale.length > BATCHES.arrived * BATCH_TRACES;
      this.#fullRounds = urgency === "due" && isFull ? this.#fullRounds + 1 : 0;
    }
    const [batch, taken] = [new Batch(traces, ruleSet, this.#log), batchesOf(stale).slice(0, BATCHES[cause])];
    await together(...taken.map((some) => this.#index(batch, some, cause, urgency)));
    const count = taken.flat().length;
    return { count, hasMore: count < stale.length };
  }

  async #index(batch: Batch, traces: StaleTrace[], cause: Cause, urgency: Urgency): Promise<void> {
    const extent = cause === "arrived" && this.#fullRounds > 1 ? "without text" : "whole";
    const { open = [], closed = [] } = Object.groupBy(traces, ({ openAt }) =>
      openAt === undefined || urgency === "all" ? "closed" : "open",
    );
    const wholes = [...closed, ...(open.length > 0 ? await batch.extend(open) : [])];
    for (const trace of wholes.filter(isLarge)) {
      const derive = (): Promise<void> => batch.replace([trace], "whole");
      if (urgency === "all") await derive();
      // Otherwise a new rule would queue every large trace ahead of those that are arriving.
      else if (cause !== "arrived") await this.#large.derive(trace.traceId, derive);
      else
        this.#large
          .derive(trace.traceId, derive)
          .catch((err) => this.#log.error({ err }, "could not index a large trace"));
    }
    const small = wholes.filter((trace) => !isLarge(trace)).map((trace) => ({ ...trace, openAt: undefined }));
    for (const [isText, alike] of Map.groupBy(small, ({ lacksOnlyText }) => lacksOnlyText))
      for (const some of batchesOf(alike)) await batch.replace(some, isText ? "text" : extent);
  }
}
