// What a project uses, and how the rest of the service asks whether it may use more.
import { Refusal } from "../lib/errors.ts";
import { DAY } from "../lib/time.ts";

export const MEASURES = ["spans", "bytes", "rollouts", "model_tokens"] as const;
export type Measure = (typeof MEASURES)[number];
export const RATE = "spans_per_second";
export type QuotaName = Measure | typeof RATE;

/** What an export adds to. */
export const INGESTED: Measure[] = ["spans", "bytes"];

export const nounOf = (name: QuotaName): string => name.replaceAll("_", " ");

/** In UTC, such as 2027-01-31. */
export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
export const endOfDay = (time: number): number => time - (time % DAY) + DAY;

export const describeReached = (measure: Measure, limit: number, now: number): string =>
  `this project has used its quota of ${limit.toLocaleString("en-US")} ${nounOf(measure)} a day, ` +
  `until ${dayOf(endOfDay(now))} 00:00 UTC or until an owner raises it`;

/** The Collector sleeps for as long as it is told, and would miss that an owner has raised the quota. */
const MAX_RETRY_AFTER_SECONDS = 60;

export class OverQuota extends Refusal {
  readonly quota: QuotaName;

  constructor(quota: QuotaName, message: string, waitMs: number) {
    const retryAfterSeconds = Math.min(Math.max(1, Math.ceil(waitMs / 1000)), MAX_RETRY_AFTER_SECONDS);
    super(quota === RATE ? "rate_limited" : "over_quota", message, { retryAfterSeconds });
    this.quota = quota;
  }
}

/** The usage feature offers this. Spans and bytes are counted by the commit that stores them. */
export interface Meter {
  /** Whose usage it counts, and so whose keys pay for a call to a model. */
  readonly project: string;
  /** The refusals that today's usage calls for, of those measures. */
  reached(measures: readonly Measure[]): Promise<OverQuota[]>;
  /** Throws the first of them. */
  require(...measures: Measure[]): Promise<void>;
  /** Throws `OverQuota` if no export may come in now, for a quota or for the rate. */
  admitExport(): Promise<void>;
  /** The same for the rate alone, which needs no query. */
  requireRate(): void;
  /** Takes what was decoded from the rate's allowance. */
  noteDecoded(spans: number): void;
  addModelTokens(tokens: number): Promise<void>;
  /** The same key counts once. */
  addRollout(key: string): Promise<void>;
}

export interface Metered {
  usage: Meter;
}
