import type { Trajectory } from "../../../analysis/trajectory.ts";
import type { Reward } from "../../feedback/index.ts";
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

export interface Selection {
  minReward: number;
  leaveOut(id: string, reason: Reason): void;
}

export interface Format {
  /** The reward from which a turn is a positive example, unless the user gives one. Null for no limit. */
  defaultMinReward: number | null;
  screen(turn: Standing, minReward: number | null): Reason | undefined;
  rows(samples: AsyncIterable<Sample>, selection: Selection): AsyncIterable<object>;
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

export const isPositive = (sample: Sample, minReward: number): boolean =>
  !notPositive({ ...sample, outcome: sample.turn.outcome, output: sample.turn.output }, minReward);

/** For a format that makes one row of each turn. */
export const rowEach = (rowOf: (sample: Sample) => object): Format["rows"] =>
  async function* (samples) {
    for await (const sample of samples) yield rowOf(sample);
  };
