import type { Campaign } from "../../../api/campaigns.ts";
import type { Attempt } from "../../../api/cycles.ts";
import type { AgentProfile } from "../../../api/profile.ts";
import type { Task } from "../../../api/tasks.ts";
import type { Random } from "../../../lib/random.ts";
import type { Ask } from "../judges/judge.ts";

export const NO_BETTER_ON_MINIBATCH = "it did no better on the tasks that it was written for";

/** What earlier cycles learnt. It never holds anything about a holdout task. */
export interface Hindsight {
  rejected: { prompt: string; why: string }[];
  /** Feedback on training tasks that were still failing. */
  failures: string[];
}

export type Mode = NonNullable<Attempt["mode"]>;

export interface Search {
  /** What is known of the agent itself. */
  profile: Partial<AgentProfile>;
  /** How the baseline's prompt joins the agent's own, and how `evaluate` joins one by default. */
  mode: Mode;
  /** The baseline's prompt; empty when it has none. */
  prompt: string;
  train: Task[];
  validation: Task[];
  hindsight: Hindsight;
  random: Random;
  /** Whether the search's share of the budget covers this many more tasks. */
  canAfford(tasks: number): boolean;
  evaluate(prompt: string, tasks: Task[], mode?: Mode): Promise<Campaign>;
  ask: Ask;
  record(attempt: Attempt): void;
}

export interface Optimiser {
  name: string;
  /** Records each attempt, the baseline first. The one with the best validation score goes to the gates. */
  optimise(search: Search): Promise<void>;
}
