import { costOfCall } from "../../../analysis/prices.ts";
import type { Spending } from "../../../api/campaigns.ts";
import type { Price } from "../../../api/prices.ts";
import type { Run } from "../../../api/rollouts.ts";
import { OverQuota } from "../../../model/usage.ts";

/** By model name, in US dollars for a million tokens. */
export type Prices = Record<string, { input: number; output: number }>;

export interface Ceiling {
  /** Runs of the agent, or their metered model calls, plus calls to judging and reflecting models. */
  maxCalls?: number | null;
  /** In US dollars. */
  maxCost?: number | null;
  /** They go before all others, for the models that they name. */
  prices?: Prices;
  /** The items of `GET /v1/prices`, which go before the bundled list. */
  operatorPrices?: readonly Price[];
}

export class CeilingReached extends Error {}

/** Neither is the fault of an agent, a judge or a model. A ceiling skips the rest, and a quota ends the whole. */
export const isOutOfMeans = (error: unknown): boolean => error instanceof CeilingReached || error instanceof OverQuota;

type Billed = Pick<Run, "model" | "provider" | "usage" | "cost_usd">;

/** Null, never 0, when the price or the usage is not known. */
export function costOf(call: Billed, { prices = {}, operatorPrices = [] }: Ceiling): number | null {
  const { model, usage, cost_usd } = call;
  const price = model && Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (!price) return cost_usd === undefined ? costOfCall(call, new Date(), operatorPrices) : cost_usd;
  if (typeof usage?.input_tokens !== "number" || typeof usage.output_tokens !== "number") return null;
  return (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1e6;
}

/** Calls in flight when the cost ceiling is reached still finish, so it can be passed by that many. */
export class Budget {
  readonly ceiling: Ceiling;
  readonly spent: Spending;

  constructor(ceiling: Ceiling = {}, spent: Spending = { calls: 0, known_cost: 0, unpriced_calls: 0 }) {
    this.ceiling = ceiling;
    this.spent = { ...spent };
  }

  /** Why no further call may start, if none may. */
  get stopReason(): string | undefined {
    const { maxCalls, maxCost } = this.ceiling;
    if (this.spent.calls >= (maxCalls ?? Infinity)) return `the ceiling of ${maxCalls} calls was reached`;
    if (typeof maxCost !== "number") return undefined;
    if (this.spent.unpriced_calls > 0) return "the cost ceiling cannot be kept: a call had no price or no token count";
    return this.spent.known_cost >= maxCost ? `the cost ceiling of ${maxCost} was reached` : undefined;
  }

  startCall(): void {
    const reason = this.stopReason;
    if (reason) throw new CeilingReached(reason);
    this.spent.calls++;
  }

  /** Gives what the call cost. */
  charge(call: Billed): number | null {
    const cost = costOf(call, this.ceiling);
    if (cost === null) this.spent.unpriced_calls++;
    else this.spent.known_cost += cost;
    return cost;
  }
}
