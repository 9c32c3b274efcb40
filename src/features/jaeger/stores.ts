// What the Jaeger query routes need of a store. Throughout, `agent` is that of a bound key, or null for all.
import type { Section } from "../../analysis/outline.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

/** Milliseconds since 1970, both ends included. */
export interface Period {
  from: number;
  to: number;
}

export interface OutlineFilter extends Period {
  agent: string | null;
  service: string;
  operation?: string;
  outcome?: string;
  onlyErrors: boolean;
  minDurationMs: number;
}

export interface OutlineStore {
  /** In the database's order of names. */
  services(agent: string | null, limit: number): Promise<string[]>;
  /** The span names in a service's newest sections, with repeats. */
  operations(agent: string | null, service: string, sections: number): Promise<string[]>;
  /**
   * Traces that may match, newest first: at most `limits.found`, out of the service's newest `limits.scanned` sections.
   * `isPartial` says that a limit left some of the period unseen.
   */
  candidates(
    filter: OutlineFilter,
    limits: { scanned: number; found: number },
  ): Promise<{ traceIds: string[]; isPartial: boolean }>;
  /** The sections that another service called, with those that are alike counted as one row. */
  called(agent: string | null, period: Period): Promise<(Pick<Section, "service" | "callers"> & { count: number })[]>;
}

export interface JaegerStores extends TrajectoryStores {
  outlines: OutlineStore;
}
