import type { Price } from "../api/prices.ts";
import type { ModelCall, Trajectory, Usage } from "../api/turns.ts";
import { costOfCall } from "./prices.ts";

/** Null if any part is. */
export const sumOfCosts = (costs: (number | null)[]): number | null =>
  costs.reduce<number | null>((sum, cost) => (sum === null || cost === null ? null : sum + cost), 0);

/** A call that was refused reports no tokens, and is not billed. */
const billed = ({ usage, outcome }: ModelCall): Partial<Usage> | null =>
  outcome === "failed"
    ? { ...usage, input_tokens: usage?.input_tokens ?? 0, output_tokens: usage?.output_tokens ?? 0 }
    : usage;

/** Where only the agent's span counts tokens, they are shared evenly, since a long prompt can have a higher price. */
function costOfWhole(turn: Trajectory, prices: readonly Price[]): number | null {
  const { usage, model_calls } = turn;
  if (!usage || model_calls.some((call) => call.usage || (call.model ?? turn.model) !== turn.model)) return null;
  const calls = Math.max(1, model_calls.length);
  const share = Object.fromEntries(Object.entries(usage).map(([name, count]) => [name, count && count / calls]));
  const each = costOfCall({ ...turn, usage: share }, new Date(turn.started_at), prices);
  return each && each * calls;
}

/** Sets the cost of each model call, and of the turn. A turn that shows no model call is not known to be free. */
export function priceTurn(turn: Trajectory, prices: readonly Price[]): void {
  const calls = turn.model_calls;
  for (const call of calls) {
    const { provider, model, started_at } = call;
    call.cost_usd = costOfCall({ provider, model, usage: billed(call) }, new Date(started_at), prices);
  }
  // A refused call need not name a model that has a price.
  const counted = calls.filter(({ outcome, usage, cost_usd }) => outcome !== "failed" || usage || cost_usd !== null);
  const ofCalls = counted.length > 0 ? sumOfCosts(counted.map(({ cost_usd }) => cost_usd)) : null;
  turn.cost_usd = costOfWhole(turn, prices) ?? ofCalls;
}
