import { z } from "zod";
import { type LoopSettings, MinSaving, NoWorseMargin } from "../../../api/loop-settings.ts";
import { Goal } from "../../../api/verdicts.ts";

export interface GoalOptions {
  /** `better` by default. `cheaper` passes a candidate that is no worse, within `margin`, and costs less. */
  goal?: Goal;
  /** The loss of score that counts as no worse, from 0.01 to 0.25; 0.05 by default. */
  margin?: number;
  /** The least share of the baseline's cost that must be saved; 0.1 by default. */
  minSaving?: number;
}

/** What "no worse, and cheaper" means in one cycle. */
export type Cheaper = Required<Omit<GoalOptions, "goal">>;

const Options = z.object({ goal: Goal.optional(), margin: NoWorseMargin, minSaving: MinSaving });

/** Undefined for the goal `better`. */
export function cheaperOf(options: GoalOptions): Cheaper | undefined {
  const { data, error } = Options.safeParse(options);
  if (error) throw new RangeError(z.prettifyError(error));
  return data.goal === "cheaper" ? { margin: data.margin, minSaving: data.minSaving } : undefined;
}

export const goalOptionsOf = (goal: Goal | undefined, settings: LoopSettings): GoalOptions => ({
  goal,
  margin: settings.no_worse_margin,
  minSaving: settings.min_saving,
});
