// Derives some traces and stores the result. A trace that fails is singled out, so that it never stops the rest.
import { judgingOf } from "../../analysis/derive.ts";
import type { Derived, Extent } from "../../analysis/derived.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Log } from "../../lib/log.ts";
import type { Derivation, RuleSet, SpanStore, StaleTrace } from "../../storage/span-store.ts";
import { run } from "./threads.ts";

const NOTHING: Derived = { turns: [], outline: [] };

/** The store's own trouble passes, and is no fault of a trace. */
function rethrowOutage(error: unknown): void {
  if (error instanceof Refusal && error.kind === "unavailable") throw error;
}

export class Batch {
  readonly #store: SpanStore;
  readonly #ruleSet: RuleSet;
  readonly #log: Log;

  constructor(store: SpanStore, ruleSet: RuleSet, log: Log) {
    this.#store = store;
    this.#ruleSet = ruleSet;
    this.#log = log;
  }

  /** Gives the traces whose new spans could not be added to a running turn. */
  async extend(traces: StaleTrace[]): Promise<StaleTrace[]> {
    try {
      const refused = await this.#store.extendTurns(await this.#derive(traces, "part"), this.#ruleSet.generation);
      const ids = new Set(refused.map(({ traceId }) => traceId));
      return traces.filter(({ traceId }) => ids.has(traceId));
    } catch (fault) {
      rethrowOutage(fault);
      return traces;
    }
  }

  async replace(traces: StaleTrace[], extent: Exclude<Extent, "part">, isRetry = false): Promise<void> {
    const wholes = traces.map((trace) => ({ ...trace, openAt: undefined }));
    try {
      await this.#save(await this.#derive(wholes, extent), extent);
    } catch (fault) {
      rethrowOutage(fault);
      // A thread that dies takes along the tasks that were only waiting for it.
      if (wholes.length === 1)
        return isRetry ? this.#giveUp(wholes[0] as StaleTrace, fault) : this.replace(wholes, extent, true);
      const half = wholes.length >> 1;
      for (const some of [wholes.slice(0, half), wholes.slice(half)]) await this.replace(some, extent);
    }
  }

  async #derive(traces: StaleTrace[], extent: Extent): Promise<Derivation[]> {
    const derived = await run("derive", await this.#store.readPacked(traces), judgingOf(this.#ruleSet), extent);
    return traces.map((trace) => ({ ...trace, ...(derived.get(trace.traceId) ?? NOTHING) }));
  }

  async #save(derivations: Derivation[], extent: Extent): Promise<void> {
    const { generation } = this.#ruleSet;
    await this.#store[extent === "text" ? "addText" : "replaceTurns"](derivations, generation);
    for (const { traceId, fault } of derivations)
      if (fault) this.#log.error({ err: fault, trace_id: traceId }, "could not derive a trace's turns");
  }

  /** As when the trace does not fit in memory. What its first and last spans tell is listed, with the reason. */
  async #giveUp(trace: StaleTrace, fault: unknown): Promise<void> {
    const packed = await this.#store.readPacked([trace]);
    const chunks = packed.chunks.filter((_, at, all) => at === 0 || at === all.length - 1);
    try {
      await this.#save([{ ...trace, ...(await run("placeholder", { ...packed, chunks }, fault)) }], "whole");
    } catch (error) {
      rethrowOutage(error);
      await this.#save([{ ...trace, ...NOTHING, fault }], "whole");
    }
  }
}
