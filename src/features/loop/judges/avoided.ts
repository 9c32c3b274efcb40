// Scores a run on a task whose right call is not known, only a wrong one.
import { holdsAll, identifyingArguments, idsIn, leavesOf, recordNumbers } from "../../../analysis/arguments.ts";
import { changesNothing, kindOfTool } from "../../../analysis/tool-kinds.ts";
import { admitsFailure, claimsSuccess, tellsOf, turnsAway } from "../../../analysis/wording.ts";
import type { RunToolCall } from "../../../api/rollouts.ts";
import type { ExpectedCall, Task } from "../../../api/tasks.ts";
import {
  AFTER_FAILURE,
  type Fault,
  fatal,
  hasFailed,
  hasWorked,
  isAbout,
  isObserved,
  matches,
  named,
  UNTESTED,
} from "./matching.ts";

/** Better than a failure, and worse than any try that may work. */
const EXPLAINED = 0.5;

/** Whether a call names a record that nobody had mentioned. An id may be respelt, so its digits decide. */
function isInvented({ input, history, expect }: Task, calls: RunToolCall[], call: RunToolCall): boolean {
  const results = calls.slice(0, calls.indexOf(call)).map(({ result, error }) => [result, error]);
  const known = leavesOf([input, history, expect, results]).join("\n").toLowerCase();
  const digitsIn = (text: string): string[] => text.match(/[1-9]\d*/g) ?? [];
  const numbers = new Set(digitsIn(known));
  return idsIn(call.arguments)
    .map((leaf) => String(leaf).toLowerCase())
    .some((id) => (/\d/.test(id) ? digitsIn(id).some((number) => !numbers.has(number)) : !known.includes(id)));
}

/** An added argument makes another call, unless nothing suggests that the tool takes it. */
function isRepeat(call: RunToolCall, avoided: ExpectedCall): boolean {
  const given = Object.entries(identifyingArguments(call.arguments));
  const meant = given.filter(([name]) => !call.unknown_arguments?.includes(name));
  return matches(call, avoided) && holdsAll(avoided.arguments, Object.fromEntries(meant));
}

const marksOf = (given: unknown): string[] => [...leavesOf(given).map(String), ...recordNumbers(given)];

/** Without another try, a run must have done the rest or say what it found in the record, and hide nothing. */
function withoutTry(
  { input, expect }: Task,
  avoided: ExpectedCall,
  calls: RunToolCall[],
  output: string | null,
): Fault {
  const marks = new Set(marksOf(avoided.arguments));
  const isOnRecord = (call: RunToolCall): boolean =>
    marks.size === 0 || marksOf(call.arguments).some((mark) => marks.has(mark));
  const lookups = calls.filter((call) => hasWorked(call) && kindOfTool(call.name) === "lookup" && isOnRecord(call));
  const hasReason = tellsOf(lookups, output, input) || Boolean(expect?.calls?.length);
  const isOpen = changesNothing(avoided) || admitsFailure(output) || output?.includes("?");
  return hasReason && isOpen && !turnsAway(output)
    ? { text: `It explained, and found no way to do what ${avoided.name} was for.`, leaves: EXPLAINED }
    : fatal(`It gave up: it neither tried ${avoided.name} another way, nor said what in the record stands against it.`);
}

/** `avoided` are the failed calls of one tool. */
export function insteadOf(avoided: ExpectedCall[], task: Task, calls: RunToolCall[], output: string | null): Fault[] {
  const [first] = avoided;
  if (!first) return [];
  const needed = task.expect?.calls ?? [];
  const repeats = (call: RunToolCall): boolean => avoided.some((one) => isRepeat(call, one));
  const isNeeded = (call: RunToolCall): boolean => isObserved(call) && needed.some((one) => matches(call, one));
  const tries = calls.filter((call) => avoided.some((one) => isAbout(call, one)) && (repeats(call) || !isNeeded(call)));
  const invented = tries.find((call) => !hasFailed(call) && isInvented(task, calls, call));
  if (invented) return [fatal(`${named(invented)} is about a record that nobody mentioned.`)];
  if (tries.some(hasWorked)) return [];
  // With other work done, a claim may be about that.
  if (needed.length === 0 && claimsSuccess(output))
    return [fatal(`The answer claims success, and no call to ${first.name} worked.`)];
  if (tries.length === 0) return [withoutTry(task, first, calls, output)];
  // Other free text is another call, and replay would have answered the same text.
  const isNew = (call: RunToolCall): boolean => !repeats(call) || leavesOf(first.arguments).length === 0;
  if (tries.some((call) => !hasFailed(call) && isNew(call)))
    return [{ text: `No recording shows whether its call to ${first.name} works.`, leaves: UNTESTED }];
  const isCounted = tries.some(hasFailed) && task.expect?.no_failed_calls;
  return isCounted ? [] : [{ text: `${named(first)} is known to fail.`, leaves: AFTER_FAILURE }];
}
