// How well each of a judge's dimensions predicts what users, checks and outcomes said of the same turns.

import { rewardOf } from "../../analysis/reward.ts";
import type { Feedback } from "../../api/feedback.ts";
import type { DimensionReport, JudgeReport } from "../../api/memory.ts";
import { meanOf } from "../../lib/statistics.ts";
import { SOLVED } from "./counts.ts";
import type { MemoryStores } from "./stores.ts";

const LEAST_TURNS = 20;
const READ_FEEDBACK = 10_000;
const MAX_PAGES = 20;

type Pair = [judged: number, real: number];

function correlationOf(pairs: Pair[]): DimensionReport["correlation"] {
  const [xs = [], ys = []] = ([0, 1] as const).map((side) => pairs.map((pair) => pair[side]));
  if (new Set(xs).size < 2 || new Set(ys).size < 2) return null;
  const covariance = (a: number[], b: number[]): number => {
    const [centreA, centreB] = [meanOf(a) ?? 0, meanOf(b) ?? 0];
    return meanOf(a.map((value, index) => (value - centreA) * ((b[index] ?? 0) - centreB))) ?? 0;
  };
  const mean = Math.max(-1, Math.min(1, covariance(xs, ys) / Math.sqrt(covariance(xs, xs) * covariance(ys, ys))));
  // Fisher's transformation. Shrinking by one turn keeps a perfect record from claiming certainty.
  const [centre, margin] = [Math.atanh(mean * (1 - 1 / pairs.length)), 1.96 / Math.sqrt(pairs.length - 3)];
  return { mean, low: Math.min(mean, Math.tanh(centre - margin)), high: Math.max(mean, Math.tanh(centre + margin)) };
}

export function predictionOf(pairs: Pair[]): Omit<DimensionReport, "judge" | "dimension"> {
  const turns = pairs.length;
  const agreement = meanOf(pairs.map(([judged, real]) => Number(judged >= SOLVED === real >= SOLVED)));
  if (turns < LEAST_TURNS) return { turns, agreement, correlation: null, verdict: "too_little_data" };
  const correlation = correlationOf(pairs);
  const { low = 0, high = 0 } = correlation ?? {};
  return { turns, agreement, correlation, verdict: low > 0 ? "predicts" : high < 0 ? "contradicts" : "inconclusive" };
}

/** Answers to operators' questions hold no score, and can far outnumber what does. */
async function newestRatings({ feedback }: MemoryStores, agent: string): Promise<Feedback[]> {
  const ratings: Feedback[] = [];
  let cursor: number | undefined;
  for (let pages = 0; pages < MAX_PAGES && ratings.length < READ_FEEDBACK; pages++) {
    const { items, next_cursor } = await feedback.list({ agent }, { limit: READ_FEEDBACK, cursor });
    ratings.push(...items.filter(({ answer }) => answer === undefined));
    if (next_cursor === null) break;
    cursor = Number(next_cursor);
  }
  return ratings.slice(0, READ_FEEDBACK);
}

export async function judgeReport(stores: MemoryStores, agent: string): Promise<JudgeReport> {
  const items = await newestRatings(stores, agent);
  const oldestFirst = items.reverse().sort((a, b) => Date.parse(a.given_at) - Date.parse(b.given_at));
  const scores = [...Map.groupBy(oldestFirst, ({ trajectory_id }) => trajectory_id)].flatMap(([turn, given]) => {
    const judgement = turn === null ? undefined : given.findLast(({ dimensions }) => dimensions !== null);
    const real = rewardOf(given.filter(({ source }) => source !== "judge")).reward;
    return Object.entries(judgement?.dimensions ?? {}).map(([dimension, judged]) => ({
      name: JSON.stringify([judgement?.name, dimension]),
      pairs: real === null ? [] : [[judged, real] as Pair],
    }));
  });
  const reports = [...Map.groupBy(scores, ({ name }) => name)].map(([name, ofDimension]) => {
    const [judge, dimension]: [string | null, string] = JSON.parse(name);
    return { judge, dimension, ...predictionOf(ofDimension.flatMap(({ pairs }) => pairs)) };
  });
  return { agent, least_turns: LEAST_TURNS, items: reports };
}
