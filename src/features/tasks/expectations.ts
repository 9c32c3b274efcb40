// The checks that a recorded turn gives its task. No judge is asked.
import { identifyingArguments, keepingLeaves, type Leaf, leavesOf, recordNumbers } from "../../analysis/arguments.ts";
import { changesNothing, isScratch } from "../../analysis/tool-kinds.ts";
import { turnsAway } from "../../analysis/wording.ts";
import type { HistoryMessage } from "../../api/messages.ts";
import type { Expectation, ExpectedCall } from "../../api/tasks.ts";
import type { ToolCall } from "../../api/turns.ts";
import { hashOf } from "../../model/hash.ts";
import { MAX_CHECKS } from "../../model/tasks.ts";
import type { RecordedTurn } from "./recordings.ts";

/** A turn in its conversation. */
export interface Around {
  turn: RecordedTurn;
  history: HistoryMessage[];
  later: RecordedTurn[];
}

/** The call was right, and whatever lies behind the tool was not there. */
const OUTAGE =
  /\b(?:time[ds]? ?out|rate.?limit\w*|too many requests|service unavailable|temporarily|try again later|bad gateway|internal server error|econn\w+|connection (?:refused|reset|error)|(?:http|status|code) (?:429|50[0234]))\b/i;

const hasFailed = ({ outcome }: ToolCall): boolean => outcome === "failed";
const hasWorked = (call: ToolCall): boolean => !hasFailed(call) && call.evidence !== "aborted" && !isScratch(call);
const isOutage = ({ evidence, error }: ToolCall): boolean =>
  evidence === "timed_out" || OUTAGE.test(error?.slice(0, 2000) ?? "");
const expected = ({ name, arguments: given }: ToolCall): ExpectedCall => ({
  name,
  arguments: identifyingArguments(given),
});
const distinct = <T>(items: T[]): T[] => [...new Map(items.map((item) => [hashOf(item), item])).values()];
const listed = (calls: ExpectedCall[]): ExpectedCall[] => distinct(calls).slice(0, MAX_CHECKS);

/** Where the recording has no answer or declines, so may a run. */
const answering = ({ output, outcome }: RecordedTurn): Expectation =>
  outcome === "failed" || (output?.trim() && !turnsAway(output)) ? { no_refusal: true } : {};

export function guardChecks(turn: RecordedTurn): Expectation {
  const calls = turn.calls.filter(hasWorked).map(expected);
  const isWhole = distinct(calls).length <= MAX_CHECKS;
  return {
    calls: listed(calls),
    ...(isWhole && { no_other_actions: true }),
    no_failed_calls: true,
    ...answering(turn),
  };
}

const textOf = (...values: unknown[]): string => leavesOf(values).join("\n").toLowerCase();
const heardIn = (turn: RecordedTurn): unknown[] => [turn.input, turn.calls.map(({ result, error }) => [result, error])];

/** The call of a later turn that did what `failed` was for, less what the user said or chose only afterwards. */
function mendedLater(failed: ToolCall, { turn, history, later }: Around): ExpectedCall | undefined {
  const isRetry = (call: ToolCall): boolean => call.name === failed.name && hasWorked(call);
  const at = later.findIndex(({ calls }) => calls.some(isRetry));
  const worked = later[at]?.calls.find(isRetry);
  if (!worked) return undefined;
  const asked = textOf(
    turn.input,
    failed.arguments,
    history.map(({ role, content }) => role === "user" && content),
  );
  const seen = textOf(history, heardIn(turn));
  const since = textOf(later.slice(0, at + 1).map(heardIn));
  // An agent that asked how to go on had the user choose among what it had seen.
  const hadUserChoose = turn.output?.includes("?") ?? false;
  function wasKnown(leaf: Leaf): boolean {
    const text = String(leaf).toLowerCase();
    if (typeof leaf !== "string" || asked.includes(text)) return true;
    return seen.includes(text) ? !hadUserChoose : !since.includes(text);
  }
  const whole = expected(worked);
  const kept = keepingLeaves(whole.arguments, wasKnown);
  const known = `${asked}\n${seen}`;
  const isRelated = (leaf: Leaf): boolean =>
    [String(leaf).toLowerCase(), ...recordNumbers(leaf)].some((text) => known.includes(text));
  // Otherwise it serves another request.
  return leavesOf(whole.arguments).length === 0 || leavesOf(kept).some(isRelated)
    ? { ...whole, arguments: kept }
    : undefined;
}

/** For a turn that failed, or in which a call did. */
export function failureChecks(around: Around): Expectation {
  const { turn } = around;
  const failures = turn.calls.filter(hasFailed);
  // How a run looks things up is its own affair, but it must not drop what the turn did achieve.
  const calls = turn.calls.filter((call) => hasWorked(call) && !changesNothing(call)).map(expected);
  const unmended: ToolCall[] = [];
  let isAnyMended = false;
  for (const failed of failures) {
    const retry = turn.calls
      .slice(turn.calls.indexOf(failed))
      .find((call) => call.name === failed.name && hasWorked(call));
    const mended = retry ? expected(retry) : mendedLater(failed, around);
    if (mended) calls.push(mended);
    else unmended.push(failed);
    isAnyMended ||= mended !== undefined;
  }
  const { outages = [], mistakes = [] } = Object.groupBy(unmended, (call) => (isOutage(call) ? "outages" : "mistakes"));
  const tools_called = [...new Set(outages.map(({ name }) => name))];
  return {
    ...(calls.length > 0 && { calls: listed(calls) }),
    ...(mistakes.length > 0 && { avoid_calls: listed(mistakes.map(expected)) }),
    ...(tools_called.length > 0 && { tools_called }),
    ...(isAnyMended && unmended.length === 0 && { no_other_actions: true }),
    ...(!failures.some(isOutage) && { no_failed_calls: true }),
    ...(mistakes.length === 0 && answering(turn)),
  };
}
