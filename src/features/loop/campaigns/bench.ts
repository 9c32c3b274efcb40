import type { Arm } from "../../../api/campaigns.ts";
import type { Exclusion, Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import { hashOf } from "../../../model/hash.ts";
import { checksJudge } from "../judges/checks.ts";
import type { Ask, Judge } from "../judges/judge.ts";
import { Budget, type Ceiling } from "./budget.ts";
import { type LoopStorage, memoryStorage } from "./storage.ts";

export interface Cell {
  /** A hash of all that affects the run. A dispatcher that queues work can use it to do so once. */
  key: string;
  task: Task;
  arm: Arm;
  repeat: number;
  /** The same for both arms of a task. */
  seed: number;
  signal?: AbortSignal;
  /** Puts each of a run's model calls under the ceiling. Without it the run counts as one call, priced by its usage. */
  metered?<T extends Pick<Run, "usage" | "provider">>(model: string, call: () => Promise<T>): Promise<T>;
}

/** Runs the agent on one task. Throwing counts as a crashed agent. */
export type Dispatch = (cell: Cell) => Promise<Run | Exclusion>;

export interface BenchOptions {
  dispatch: Dispatch;
  /**
   * Names the agent behind `dispatch` and its version. Results are reused under the same name, so change it when the
   * agent changes. With `storage` it must be given.
   */
  agent?: string;
  /** The tasks' own checks by default. */
  judges?: Judge[];
  repeats?: number;
  seed?: number;
  concurrency?: number;
  ceiling?: Ceiling | Budget;
  storage?: LoopStorage;
  signal?: AbortSignal;
}

/** All that stays the same while arms and tasks vary. */
export interface Bench extends Required<Omit<BenchOptions, "ceiling" | "signal">> {
  budget: Budget;
  signal?: AbortSignal;
}

export function benchOf(options: BenchOptions): Bench {
  const { dispatch, judges = [checksJudge()], repeats = 1, seed = 1, concurrency = 2, ceiling, signal } = options;
  if (options.storage && !options.agent)
    throw new TypeError("with storage, give `agent`: a name that changes when the agent does");
  for (const [name, value] of Object.entries({ repeats, concurrency })) {
    if (!Number.isInteger(value) || value < 1) throw new RangeError(`${name} must be a whole number from 1`);
  }
  const budget = ceiling instanceof Budget ? ceiling : new Budget(ceiling);
  return {
    dispatch,
    agent: options.agent ?? "",
    judges,
    repeats,
    seed,
    concurrency,
    budget,
    storage: options.storage ?? memoryStorage(),
    signal,
  };
}

export async function cached<T>({ storage }: Bench, identity: unknown[], compute: () => Promise<T>): Promise<T> {
  const key = `${identity[0]}/${hashOf(identity)}`;
  const stored = await storage.get<{ value: T }>(key);
  if (stored) return stored.value;
  const value = await compute();
  await storage.set(key, { value });
  return value;
}

/** Calls a model under the ceiling. */
export const askerOf =
  ({ budget, signal }: Pick<Bench, "budget" | "signal">, seed: number): Ask =>
  async (model, messages, schema) => {
    budget.startCall();
    const { text, usage, provider } = await model.complete(messages, { seed, signal, schema });
    budget.charge({ model: model.name, provider, usage });
    return text;
  };
