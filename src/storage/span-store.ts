// What trajectories need of a store. A write is durable when its promise resolves, and whole or absent if it rejects.

import type { Metric, Tally } from "../analysis/counters.ts";
import type { Delivery } from "../analysis/derive.ts";
import type { Derived } from "../analysis/derived.ts";
import type { Activations } from "../analysis/release-of.ts";
import type { TurnSummary } from "../analysis/summary.ts";
import type { Price } from "../api/prices.ts";
import type { Rule, RuleDefinition } from "../api/rules.ts";
import type { TurnFilter } from "../api/turn-filter.ts";
import type { ContentPolicy, PolicyStore } from "../model/content-policy.ts";
import type { Packed } from "./packed.ts";
import type { Page } from "./pages.ts";
import type { Piece } from "./pieces.ts";
import type { OutlineStore } from "./traces/outlines.ts";
import type { SliceStore } from "./traces/slices.ts";
import type { TurnPage } from "./warehouse.ts";

/** Rebuilding a turn needs its whole trace in memory, with each distinct message once. */
export const MAX_TRACE_BYTES = 256 * 1024 * 1024;
/** With every repeat, which costs time. */
export const MAX_SENT_TRACE_BYTES = 4 * 1024 * 1024 * 1024;

/** One request's spans of one trace. */
export interface Arrival {
  traceId: string;
  owner: string | null;
  /** An OTLP request in protobuf, which refers to `pieces`. */
  body: Buffer;
  pieces: Piece[];
  /** The same for an arrival that is sent again. */
  digest: Uint8Array;
  spanCount: number;
  /** For usage: its spans with their sizes as they were sent. Left out where they are only stored anew. */
  counted?: { spanId: string; size: number }[];
  hasRoot: boolean;
  /** No erasure from before this time can cover it. */
  erasableFrom: number;
}

export type ArrivalResult = "stored" | "trace_too_large" | "erased";

export interface StaleTrace {
  traceId: string;
  /** Grows with each arrival. Read before the spans, it tells whether more came during a derivation. */
  revision: number;
  /** Bytes with each message once, with every repeat, and those that the stored turns do not show. */
  size: number;
  sentSize: number;
  newSize: number;
  /** Set where a long turn runs: the spans after this revision can be added to it. */
  openAt?: number;
  /** The stored turns are right, but search lacks their text. */
  lacksOnlyText: boolean;
}

export interface Derivation extends StaleTrace, Derived {}

/** What makes a trace stale: new spans, other rules, or text that search lacks. */
export type Cause = "arrived" | "outdated" | "unsearched";

/**
 * `due` is the service's own pace. `now`, for a reader who waits a moment, adds what is not due yet or is another
 * process's to take. `all` leaves nothing for later, not even what is out of reach.
 */
export type Urgency = "due" | "now" | "all";

export interface StaleQuery {
  generation: number;
  limit: number;
  except: string[];
  urgency: Urgency;
}

export interface SpanStore {
  /** No other store of this process has it, nor ever had. */
  readonly id: string;
  /** Stores all arrivals in one commit. Storing the same arrival again adds nothing, nor does one of what was erased. */
  append(arrivals: Arrival[]): Promise<ArrivalResult[]>;
  /** Everything stored for each trace, which may hold a span more than once. Unknown traces are left out. */
  read(traceIds: string[]): Promise<Map<string, Delivery[]>>;
  /** The same, still compressed. Where they are given, only what came after `openAt` and up to `revision`. */
  readPacked(traces: { traceId: string; openAt?: number; revision?: number }[]): Promise<Packed>;
  /** Those that have waited longest come first. */
  stale(cause: Cause, query: StaleQuery): Promise<StaleTrace[]>;
  /** Bytes of spans that no turn shows yet. */
  backlog(except: string[]): Promise<number>;
  countStale(generation: number): Promise<number>;
  /** Traces of which search may lack some text. */
  countUnsearched(generation: number): Promise<number>;
  /** Whether some trace has spans that this version of the derivation code has not read, whatever the rules. */
  hasUnread(): Promise<boolean>;
  /** Traces whose turns predate the rules or this version of the derivation code, rather than only their newest spans. */
  countOutdated(version: number): Promise<number>;
  /** Replaces each trace's turns and outline, unless they already come from a later revision. */
  replaceTurns(derivations: Derivation[], generation: number): Promise<void>;
  /** Adds what new spans make alone to their traces' running turns. Gives those that must be derived whole instead. */
  extendTurns(parts: Derivation[], generation: number): Promise<Derivation[]>;
  /** Gives search the text of turns that were stored without it. */
  addText(derivations: Derivation[], generation: number): Promise<void>;
  /** Null when no span has arrived yet. */
  lastArrival(): Promise<Date | null>;
}

export interface TurnIndex {
  /** Newest first by default. Given several filters, a turn must match each. */
  list(filter: TurnFilter | TurnFilter[], page: TurnPage): Promise<Page<TurnSummary>>;
  get(id: string, agent: string): Promise<TurnSummary | undefined>;
}

/** Rollouts are counted only when the filter asks for them. */
export interface StatsStore {
  totals(metrics: Metric[], filter: TurnFilter): Promise<Tally[]>;
  /** The same sums for each hour or day, with those of all tools as one. */
  series(metrics: Metric[], filter: TurnFilter, grain: number): Promise<(Tally & { start: number })[]>;
  /** The same sums for each agent. */
  byAgent(metrics: Metric[], filter: TurnFilter): Promise<(Tally & { agent: string })[]>;
  /** Counts what the list shows, so rollouts too unless the filter leaves them out. */
  count(filter: TurnFilter): Promise<number>;
  /** When the day of the first matching turn began. */
  firstDay(filter: TurnFilter): Promise<number | undefined>;
  agents(): Promise<string[]>;
}

/** All that a trajectory depends on besides the spans that were sent. */
export interface RuleSet {
  /** Grows whenever stored turns need deriving again. */
  generation: number;
  /** Oldest first. */
  rules: Rule[];
  activations: Activations;
  prices: Price[];
  policies: ContentPolicy[];
}

export interface RuleStore {
  current(): Promise<RuleSet>;
  /** Adding a rule that exists returns it and changes nothing. */
  add(definition: RuleDefinition, actor: string): Promise<Rule>;
  remove(id: string, actor: string): Promise<boolean>;
  /** Makes every trace stale, unless these are the prices already. */
  setPrices(prices: Price[], actor: string): Promise<void>;
  /** Makes every trace stale. */
  invalidate(): Promise<void>;
  /** Makes every trace stale if the store has not yet seen this version of the derivation code. */
  adoptDerivation(version: number): Promise<void>;
}

export interface TrajectoryStores {
  /** The name of the project whose stores these are. */
  project: string;
  traces: SpanStore;
  turns: TurnIndex;
  outlines: OutlineStore;
  stats: StatsStore;
  slices: SliceStore;
  rules: RuleStore;
  policies: PolicyStore;
}
