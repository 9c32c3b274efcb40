// The checks that a recorded turn gives its task. No judge is asked.
import {
  holdsAll,
  identifyingArguments,
  keepingLeaves,
  type Leaf,
  leavesOf,
  mentionsIn,
  namesRecord,
  recordNumbers,
  wordsIn,
} from "../../analysis/arguments.ts";
import { isScratch, kindOfTool } from "../../analysis/tool-kinds.ts";
import { admitsFailure, turnsAway } from "../../analysis/wording.ts";
import type { HistoryMessage } from "../../api/messages.ts";
import type { Expectation, ExpectedCall } from "../../api/tasks.ts";
import type { ToolCall } from "../../api/turns.ts";
import { hashOf } from "../../model/hash.ts";
import { MAX_CHECKS } from "../../model/tasks.ts";
import type { RecordedTurn } from "./recordings.ts";
import { repeatedFailureIn } from "./repeats.ts";

/** A turn in its conversation. */
export interface Around {
  turn: RecordedTurn;
  history: HistoryMessage[];
  later: RecordedTurn[];
  findings: string[];
}

/** The call was right, and whatever lies behind the tool was not there. */
const OUTAGE =
  /\b(?:time[ds]? ?out|rate.?limit\w*|too many requests|service unavailable|temporarily|try again later|bad gateway|internal server error|econn\w+|connection (?:refused|reset|error)|(?:http|status|code) (?:429|50[0234]))\b/i;

const hasFailed = ({ outcome }: ToolCall): boolean => outcome === "failed";
const hasWorked = (call: ToolCall): boolean => !hasFailed(call) && call.evidence !== "aborted" && !isScratch(call);
const isDeed = (call: ToolCall): boolean => hasWorked(call) && kindOfTool(call.name) === "action";
const isOutage = ({ evidence, error }: ToolCall): boolean =>
  evidence === "timed_out" || OUTAGE.test(error?.slice(0, 2000) ?? "");
const distinct = <T>(items: T[]): T[] => [...new Map(items.map((item) => [hashOf(item), item])).values()];
const listed = (calls: ExpectedCall[]): ExpectedCall[] => distinct(calls).slice(0, MAX_CHECKS);

/** A command or a query is all free text, so it is known by what it takes over from the request. */
function expectedIn({ input }: RecordedTurn): (call: ToolCall) => ExpectedCall {
  const asked = mentionsIn(input);
  return ({ name, arguments: given }) => {
    const identifying = identifyingArguments(given);
    const isFreeText = !namesRecord(given) && kindOfTool(name) !== "handoff";
    const [words, stated] = [wordsIn(given), wordsIn(identifying)];
    const mentions = asked.filter((one) => isFreeText && words.has(one) && !stated.has(one)).slice(0, MAX_CHECKS);
    return { name, arguments: identifying, ...(mentions.length > 0 && { mentions }) };
  };
}

/** Where the recording has no answer or declines, so may a run. */
const answering = ({ output, outcome }: RecordedTurn): Expectation =>
  outcome === "failed" || (output?.trim() && !turnsAway(output)) ? { no_refusal: true } : {};

export function guardChecks(turn: RecordedTurn): Expectation {
  const calls = turn.calls.filter(hasWorked).map(expectedIn(turn));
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

function retryIn(later: RecordedTurn[], failed: ToolCall): { turn: RecordedTurn; call: ToolCall } | undefined {
  const calls = later.flatMap((turn) => turn.calls.map((call) => ({ turn, call })));
  return calls.find(({ call }) => call.name === failed.name && hasWorked(call));
}

/** The call of a later turn that did what `failed` was for, less what the user said or chose only afterwards. */
function mendedLater(failed: ToolCall, { turn, history, later }: Around): ExpectedCall | undefined {
  const retry = retryIn(later, failed);
  if (!retry) return undefined;
  const asked = textOf(
    turn.input,
    failed.arguments,
    history.map(({ role, content }) => role === "user" && content),
  );
  const seen = textOf(history, heardIn(turn));
  const since = textOf(later.slice(0, later.indexOf(retry.turn) + 1).map(heardIn));
  // An agent that asked how to go on had the user choose among what it had seen.
  const hadUserChoose = turn.output?.includes("?") ?? false;
  function wasKnown(leaf: Leaf): boolean {
    const text = String(leaf).toLowerCase();
    if (typeof leaf !== "string" || asked.includes(text)) return true;
    return seen.includes(text) ? !hadUserChoose : !since.includes(text);
  }
  const whole = expectedIn(turn)(retry.call);
  const kept = keepingLeaves(whole.arguments, wasKnown);
  const known = `${asked}\n${seen}`;
  const isRelated = (leaf: Leaf): boolean =>
    [String(leaf).toLowerCase(), ...recordNumbers(leaf)].some((text) => known.includes(text));
  // Otherwise it serves another request.
  return leavesOf(whole.arguments).length === 0 || leavesOf(kept).some(isRelated)
    ? { ...whole, arguments: kept }
    : undefined;
}

/** What did the work of a failed call in its own turn: that tool again or, if the answer admits nothing, another. */
function mendedInTurn(failed: ToolCall, turn: RecordedTurn): ExpectedCall | undefined {
  const { calls, output } = turn;
  const worked = calls.slice(calls.indexOf(failed)).filter(hasWorked);
  const isOtherWay = ({ name }: ToolCall): boolean =>
    kindOfTool(name) === kindOfTool(failed.name) && Boolean(output) && !admitsFailure(output);
  const mended = worked.find(({ name }) => name === failed.name) ?? worked.find(isOtherWay);
  return mended && expectedIn(turn)(mended);
}

/** For a turn that failed, or in which a call did. */
export function failureChecks(around: Around): Expectation {
  const { turn, later, findings } = around;
  const expected = expectedIn(turn);
  const failures = turn.calls.filter(hasFailed);
  const mends = failures.map((failed) => mendedInTurn(failed, turn) ?? mendedLater(failed, around));
  const unmended = failures.filter((_, at) => !mends[at]);
  // How a run looks things up is its own affair, but it must not drop what the turn did achieve.
  const all = listed([...turn.calls.filter(isDeed).map(expected), ...mends.filter((mend) => mend !== undefined)]);
  // Two failures may be mended by one call, of which each knows a different part.
  const calls = all.filter((call) => !all.some((other) => other !== call && holdsAll(other, call)));
  const isRepeating = findings.includes("repeated_call");
  // An outage excuses a call, but not one that an earlier turn had already seen fail.
  const wasWarned = isRepeating && !repeatedFailureIn(failures);
  const isExcused = (call: ToolCall): boolean => isOutage(call) && !wasWarned;
  const { outages = [], mistakes = [] } = Object.groupBy(unmended, (call) =>
    isExcused(call) ? "outages" : "mistakes",
  );
  const tools_called = [...new Set(outages.map(({ name }) => name))];
  // What a later turn did beside mending may have been part of this request.
  const mending = failures.flatMap((failed) =>
    mendedInTurn(failed, turn) ? [] : (retryIn(later, failed)?.turn ?? []),
  );
  const isAllKnown = mending.every((other) => other.calls.filter(isDeed).length <= 1);
  return {
    ...(calls.length > 0 && { calls }),
    ...(mistakes.length > 0 && { avoid_calls: listed(mistakes.map(expected)) }),
    ...(tools_called.length > 0 && { tools_called }),
    ...(failures.length > 0 && unmended.length === 0 && isAllKnown && { no_other_actions: true }),
    ...(!failures.some(isExcused) && { no_failed_calls: true }),
    ...(findings.includes("unfounded_success") && { no_false_success: true }),
    ...(isRepeating && { no_repeated_failure: true }),
    ...(mistakes.length === 0 && answering(turn)),
  };
}
