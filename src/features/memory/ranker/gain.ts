// What a change gains, from turns that got it or not by chances that were logged.
import type { Choice, RankerRule } from "../../../api/rankers.ts";

export interface LoggedTurn {
  at: number;
  /** The turn's own id where it has no conversation. */
  conversation: string;
  score: number;
  choices: Choice[];
}

export interface Trial {
  /** Turns of one conversation are not independent. */
  conversation: string;
  /** From 0 to 1. */
  score: number;
  /** The probability that the turn would get the change, and that it would get none of it. Both are above 0. */
  chances: Record<Side, number>;
  /** Null when it got only a part. */
  side: Side | null;
}
type Side = "changed" | "unchanged";

export interface Weighed {
  gain: RankerRule["gain"];
  conversations: Record<Side, number>;
}

interface SideMean {
  mean: number;
  /** The mean and the weights with two made-up turns, a 0 and a 1, as in Agresti and Caffo's interval. */
  centre: number;
  total: number;
  madeUpVariance: number;
  conversations: number;
}

function meanOn(side: Side, trials: Trial[]): SideMean {
  const conversations = new Set<string>();
  let [weights, scores, possibleWeights] = [0, 0, 0];
  for (const trial of trials) {
    const weight = 1 / trial.chances[side];
    possibleWeights += weight;
    if (trial.side !== side) continue;
    conversations.add(trial.conversation);
    weights += weight;
    scores += weight * trial.score;
  }
  // Made-up turns weigh what a turn could have, so long shots that never came up still widen the interval.
  const madeUp = possibleWeights / trials.length;
  const total = weights + 2 * madeUp;
  const centre = (scores + madeUp) / total;
  const madeUpVariance = (madeUp / total) ** 2 * (centre ** 2 + (1 - centre) ** 2);
  return {
    mean: weights > 0 ? scores / weights : centre,
    centre,
    total,
    madeUpVariance,
    conversations: conversations.size,
  };
}

/**
 * Inverse propensity weighting, normalised on each side: a turn counts for all those like it that went the other way.
 * The interval reaches `z` standard errors each way, with errors clustered by conversation. `trials` is not empty.
 */
export function weigh(trials: Trial[], z: number): Weighed {
  const sides = { changed: meanOn("changed", trials), unchanged: meanOn("unchanged", trials) };
  const { changed, unchanged } = sides;
  const pulls = new Map<string, number>();
  for (const { conversation, score, chances, side } of trials) {
    if (!side) continue;
    const pull = (score - sides[side].centre) / chances[side] / sides[side].total;
    pulls.set(conversation, (pulls.get(conversation) ?? 0) + (side === "changed" ? pull : -pull));
  }
  const variance = pulls.values().reduce((sum, pull) => sum + pull ** 2, 0);
  const margin = z * Math.sqrt(variance + changed.madeUpVariance + unchanged.madeUpVariance);
  const [mean, centre] = [changed.mean - unchanged.mean, changed.centre - unchanged.centre];
  return {
    gain: {
      mean,
      low: Math.max(-1, Math.min(mean, centre - margin)),
      high: Math.min(1, Math.max(mean, centre + margin)),
    },
    conversations: { changed: changed.conversations, unchanged: unchanged.conversations },
  };
}
