// Answers a replayed agent's tool calls from recordings. It never makes a result up.
import { identifyingArguments } from "../../../analysis/arguments.ts";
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

  constructor(turns: RecordedTurn[]) {
    const calls = turns.flatMap((turn) => turn.calls).filter((call) => hasReply(call) || call.outcome === "ok");
    this.#byWhole = Map.groupBy(calls, wholeKey);
    this.#byRecord = Map.groupBy(calls, recordKey);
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
 * Answers the calls of one run: from `nearest`, which are the task's turn and then its conversation, or from `others`.
 * A call that is made again gets the next reply that was recorded for it.
 */
export function answerer(nearest: CallIndex[], others: CallIndex): (name: string, given: JsonObject) => Answer {
  const used = new Set<ToolCall>();
  return (name, given) => {
    const call = { name, arguments: given };
    // What `my_account()` gave one user is no answer for another.
    const searches = [
      ...nearest.map((index) => () => index.same(call)),
      ...nearest.map((index) => () => index.alike(call)),
      () => (namesRecord(call) ? others.same(call) : []),
      () => others.alike(call),
    ];
    const found =
      searches
        .values()
        .map((search) => search())
        .find(({ length }) => length > 0) ?? [];
    const recorded = found.find((one) => !used.has(one)) ?? found.at(-1);
    if (!recorded) return { outcome: "unknown", unrecorded: true };
    used.add(recorded);
    return { outcome: recorded.outcome, result: recorded.result, error: recorded.error };
  };
}
