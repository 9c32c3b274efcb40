// Answers a replayed agent's tool calls from recordings. It never makes a result up.
import { identifyingArguments, namesRecord } from "../../../analysis/arguments.ts";
import { isScratch } from "../../../analysis/tool-kinds.ts";
import type { RunToolCall } from "../../../api/rollouts.ts";
import type { ToolCall } from "../../../api/turns.ts";
import { asObject, type JsonObject } from "../../../lib/json.ts";
import { hashOf } from "../../../model/hash.ts";
import type { RecordedTurn } from "../../tasks/index.ts";

type Asked = { name: string; arguments: unknown };
export type Answer = Pick<
  RunToolCall,
  "outcome" | "result" | "error" | "unrecorded" | "unknown_arguments" | "trajectory_id"
>;
type Recorded = ToolCall & { trajectory_id: string };

/** With this many different calls and one reply, the arguments do not matter to it. */
const CALLS_OF_A_CONSTANT = 3;
const MAX_ERROR_READ = 2000;

const wholeKey = ({ name, arguments: given }: Asked): string => hashOf([name, given]);
const recordKey = ({ name, arguments: given }: Asked): string => hashOf([name, identifyingArguments(given)]);
const hasReply = ({ result, error }: ToolCall): boolean => result !== null || error !== null;

/** The calls of some turns, in their order, by what was asked. */
export class CallIndex {
  readonly #byWhole: Map<string, Recorded[]>;
  readonly #byRecord: Map<string, Recorded[]>;
  /** By tool, the arguments that worked and the words of its errors. */
  readonly #names = new Map<string, Set<string>>();
  readonly #places: Map<Recorded, number>;

  constructor(turns: RecordedTurn[]) {
    const calls = turns
      .flatMap((turn) => turn.calls.map((call) => ({ ...call, trajectory_id: turn.id })))
      .filter((call) => hasReply(call) || call.outcome === "ok");
    this.#byWhole = Map.groupBy(calls, wholeKey);
    this.#byRecord = Map.groupBy(calls, recordKey);
    this.#places = new Map(calls.map((call, at) => [call, at]));
    for (const { name, outcome, arguments: given, error } of calls) {
      const known = this.#names.get(name) ?? new Set();
      const names =
        outcome === "failed" ? error?.slice(0, MAX_ERROR_READ).match(/\w+/g) : Object.keys(asObject(given) ?? {});
      for (const one of names ?? []) known.add(one.toLowerCase());
      this.#names.set(name, known);
    }
  }

  /** An error may spell `late_fee` as two words. */
  knows(tool: string, argument: string): boolean {
    const known = this.#names.get(tool);
    const words = argument.split(/_|(?<=[a-z])(?=[A-Z])/);
    return [[argument], words].some((all) => all.every((word) => known?.has(word.toLowerCase())));
  }

  placeOf(call: Recorded): number {
    return this.#places.get(call) ?? -1;
  }

  same(call: Asked): Recorded[] {
    return this.#byWhole.get(wholeKey(call)) ?? [];
  }

  /** Calls that differ only in free text, where that made no difference. */
  alike(call: Asked): Recorded[] {
    const found = this.#byRecord.get(recordKey(call)) ?? [];
    const distinct = (of: (one: Recorded) => unknown): number => new Set(found.map((one) => hashOf([of(one)]))).size;
    if (namesRecord(call.arguments)) return distinct(({ outcome }) => outcome === "failed") === 1 ? found : [];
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
  const used = new Set<Recorded>();
  let furthest = -1;
  function* searches(call: Asked): Generator<Recorded[]> {
    yield* [onward.same(call), earlier.same(call), onward.alike(call), earlier.alike(call)];
    // What `my_account()` gave one user is no answer for another.
    if (namesRecord(call.arguments)) yield others.same(call);
    yield others.alike(call);
  }
  return (name, given) => {
    const found = searches({ name, arguments: given }).find(({ length }) => length > 0) ?? [];
    const unused = found.filter((one) => !used.has(one));
    // A call that failed, and worked after some other step, works for a run that has taken that step.
    const afterStep = unused[0]?.outcome === "failed" && unused.find((one) => onward.placeOf(one) > furthest);
    const recorded = afterStep || unused[0] || found.at(-1);
    if (!recorded) {
      const isKnown = (argument: string): boolean =>
        [onward, earlier, others].some((index) => index.knows(name, argument));
      const unknown_arguments = Object.keys(identifyingArguments(given)).filter((argument) => !isKnown(argument));
      return { outcome: "unknown", unrecorded: true, ...(unknown_arguments.length > 0 && { unknown_arguments }) };
    }
    used.add(recorded);
    if (recorded.outcome !== "failed" && !isScratch(recorded)) furthest = Math.max(furthest, onward.placeOf(recorded));
    const { outcome, result, error, trajectory_id } = recorded;
    return { outcome, result, error, trajectory_id };
  };
}
