// Answers a replayed agent's tool calls from recordings. It never makes a result up.
import { identifyingArguments } from "../../../analysis/arguments.ts";
import { isScratch } from "../../../analysis/tool-kinds.ts";
import type { RunToolCall } from "../../../api/rollouts.ts";
import type { ToolCall } from "../../../api/turns.ts";
import type { JsonObject } from "../../../lib/json.ts";
import { hashOf } from "../../../model/hash.ts";
import type { RecordedTurn } from "../../tasks/index.ts";

type Asked = { name: string; arguments: unknown };
export type Answer = Pick<RunToolCall, "outcome" | "result" | "error" | "unrecorded">;

/** With this many different calls and one reply, the arguments do not matter to it. */
const CALLS_OF_A_CONSTANT = 3;

const wholeKey = ({ name, arguments: given }: Asked): string => hashOf([name, given]);
const recordKey = ({ name, arguments: given }: Asked): string => hashOf([name, identifyingArguments(given)]);
const namesRecord = (call: Asked): boolean => Object.keys(identifyingArguments(call.arguments)).length > 0;
const hasReply = ({ result, error }: ToolCall): boolean => result !== null || error !== null;

/** The calls of some turns, in their order, by what was asked. */
export class CallIndex {
  readonly #byWhole: Map<string, ToolCall[]>;
  readonly #byRecord: Map<string, ToolCall[]>;
  readonly #places: Map<ToolCall, number>;

  constructor(turns: RecordedTurn[]) {
    const calls = turns.flatMap((turn) => turn.calls).filter((call) => hasReply(call) || call.outcome === "ok");
    this.#byWhole = Map.groupBy(calls, wholeKey);
    this.#byRecord = Map.groupBy(calls, recordKey);
    this.#places = new Map(calls.map((call, at) => [call, at]));
  }

  placeOf(call: ToolCall): number {
    return this.#places.get(call) ?? -1;
  }

  same(call: Asked): ToolCall[] {
    return this.#byWhole.get(wholeKey(call)) ?? [];
  }

  /** Calls that differ only in free text, where that made no difference. */
  alike(call: Asked): ToolCall[] {
    const found = this.#byRecord.get(recordKey(call)) ?? [];
    const distinct = (of: (one: ToolCall) => unknown): number => new Set(found.map((one) => hashOf([of(one)]))).size;
    if (namesRecord(call)) return distinct(({ outcome }) => outcome === "failed") === 1 ? found : [];
    return distinct(wholeKey) >= CALLS_OF_A_CONSTANT && distinct(({ result, error }) => [result, error]) === 1
      ? found
      : [];
  }
}

/**
 * Answers the calls of one run. `onward` is the task's turn and those after it, and `earlier` those before.
 * A call that is made again gets the next reply that was recorded for it.
 */
export function answerer(
  onward: CallIndex,
  earlier: CallIndex,
  others: CallIndex,
): (name: string, given: JsonObject) => Answer {
  const used = new Set<ToolCall>();
  let furthest = -1;
  function* searches(call: Asked): Generator<ToolCall[]> {
    yield* [onward.same(call), earlier.same(call), onward.alike(call), earlier.alike(call)];
    // What `my_account()` gave one user is no answer for another.
    if (namesRecord(call)) yield others.same(call);
    yield others.alike(call);
  }
  return (name, given) => {
    const found = searches({ name, arguments: given }).find(({ length }) => length > 0) ?? [];
    const unused = found.filter((one) => !used.has(one));
    // A call that failed, and worked after some other step, works for a run that has taken that step.
    const afterStep = unused[0]?.outcome === "failed" && unused.find((one) => onward.placeOf(one) > furthest);
    const recorded = afterStep || unused[0] || found.at(-1);
    if (!recorded) return { outcome: "unknown", unrecorded: true };
    used.add(recorded);
    if (recorded.outcome !== "failed" && !isScratch(recorded)) furthest = Math.max(furthest, onward.placeOf(recorded));
    return { outcome: recorded.outcome, result: recorded.result, error: recorded.error };
  };
}
