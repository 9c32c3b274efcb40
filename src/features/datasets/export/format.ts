import type { Manifest } from "../../../api/datasets.ts";
import type { Reward } from "../../../api/feedback.ts";
import type { Trajectory } from "../../../api/turns.ts";
import type { Exchange } from "./history.ts";
import type { Reason } from "./manifest.ts";
import type { Round } from "./rounds.ts";

export interface Score {
  reward: number | null;
  reward_source: Reward["reward_source"] | "campaign";
  correction: string | null;
}

/** A turn that was recorded whole, and that the gate does not need. */
export interface Sample extends Score {
  turn: Trajectory;
  input: string;
  history: Exchange[];
  rounds: Round[];
}

/** What a format decides on before the turn's spans are read. */
export type Standing = Score & Pick<Trajectory, "outcome" | "output">;

export type Screen = (turn: Standing) => Reason | undefined;

/** `minReward` is the reward from which a turn is a positive example, or null for no limit. */
export interface Format {
  screen(turn: Standing, minReward: number | null): Reason | undefined;
  /** The turns in a row, where that need not be the last one read. */
  turnsIn?(row: object): string[];
  rows(samples: AsyncIterable<Sample>, manifest: Manifest): AsyncIterable<object>;
}

export const GOOD_REWARD = 0.8;

export const withoutAnswer = ({ outcome, output }: Standing): Reason | undefined =>
  outcome === "ok" && output ? undefined : "no_answer";

/** The one rule for positive examples, in every format. */
export function notPositive(turn: Standing, minReward: number | null): Reason | undefined {
  if (withoutAnswer(turn)) return "no_answer";
  if (turn.correction !== null) return "corrected";
  if (turn.reward === null) return "no_reward";
  return turn.reward < (minReward ?? GOOD_REWARD) ? "low_reward" : undefined;
}

export const isPositive = (sample: Sample, { filters }: Manifest): boolean =>
  !notPositive({ ...sample.turn, ...sample }, filters.min_reward);

/** For a format that makes one row of each turn. */
export const rowEach = (rowOf: (sample: Sample) => object): Format["rows"] =>
  async function* (samples) {
    for await (const sample of samples) yield rowOf(sample);
  };
