import type { Measure } from "../campaigns/campaign.ts";
import { type Gate, type GateOptions, notEvaluated } from "./gate.ts";
import { isTooThin, pairsOf } from "./pairs.ts";

export interface Allowance extends GateOptions {
  /** The most that the candidate's mean may be, as a multiple of the baseline's. */
  maxRatio?: number | null;
  /** The most that its mean may be outright. */
  max?: number | null;
}

function allowanceGate(
  name: string,
  measure: Measure,
  { whenMissing, unit = "" }: { whenMissing: string; unit?: string },
  { required = false, maxRatio, max }: Allowance,
): Gate {
  const round = (value: number): string => `${Number(value.toPrecision(3))}${unit}`;
  return {
    name,
    required,
    evaluate(input) {
      const pairs = pairsOf(input, measure);
      if (isTooThin(pairs)) return notEvaluated(whenMissing);
      const { baseline, candidate } = pairs;
      const measured = `Mean ${name} of a run: ${round(candidate)} against ${round(baseline)}`;
      const limit = Math.min(max ?? Infinity, typeof maxRatio === "number" ? baseline * maxRatio : Infinity);
      if (limit === Infinity) return notEvaluated(`${measured}; no limit is set.`, { baseline, candidate });
      return {
        status: candidate <= limit ? "pass" : "fail",
        summary: `${measured}; the limit is ${round(limit)}.`,
        details: { baseline, candidate, limit },
      };
    },
  };
}

/** In US dollars. */
export const costGate = (allowance: Allowance = {}): Gate =>
  allowanceGate(
    "cost",
    ({ cost }) => cost,
    { whenMissing: "The cost is not known: a price or a token count is missing." },
    allowance,
  );

/** In milliseconds. */
export const latencyGate = (allowance: Allowance = {}): Gate =>
  allowanceGate(
    "latency",
    ({ run }) => run?.duration_ms,
    { whenMissing: "Too few runs were timed.", unit: " ms" },
    allowance,
  );
