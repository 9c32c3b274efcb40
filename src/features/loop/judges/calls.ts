// Scores what a run did against the calls that its task expects. Doing nothing never earns more than trying.
import {
  holdsAll,
  identifyingArguments,
  keepingLeaves,
  leavesOf,
  mentionsIn,
  recordNumbers,
} from "../../../analysis/arguments.ts";
import { changesNothing, isScratch, kindOfTool } from "../../../analysis/tool-kinds.ts";
import { admitsFailure, claimsSuccess, turnsAway } from "../../../analysis/wording.ts";
import type { Run, RunToolCall } from "../../../api/rollouts.ts";
import type { ExpectedCall, Task } from "../../../api/tasks.ts";
import { parseEmbedded } from "../../../lib/json.ts";
import { truncate } from "../../../lib/text.ts";

/** What was wrong, and the share of the score that is left. */
export interface Fault {
  text: string;
  leaves: number;
}

/** A failure on the way costs most of the score, but less than giving up or a lie. */
const AFTER_FAILURE = 0.05;
/** Nobody knows whether a call without a recording would have worked. */
const UNTESTED = 0.75;
const ID_NAME = /(?:^|_)(?:id|ids|number|no|code|ref|order)$|[a-z](?:Id|Number)$/;

const fatal = (text: string): Fault => ({ text, leaves: 0 });
const named = ({
  name,
  arguments: given,
  mentions = [],
}: Pick<RunToolCall, "name" | "arguments"> & Partial<Pick<ExpectedCall, "mentions">>): string =>
  `${name}(${truncate(JSON.stringify(identifyingArguments(given)).slice(1, -1) + mentions.map((one) => `…${one}…`).join(" "), 300)})`;
const hasFailed = ({ outcome }: RunToolCall): boolean => outcome === "failed";
const hasWorked = (call: RunToolCall): boolean => !hasFailed(call) && !call.unrecorded;

export const isObserved = (call: RunToolCall): boolean => call.arguments !== undefined && call.arguments !== null;

function isAbout(call: RunToolCall, { name, mentions = [] }: ExpectedCall): boolean {
  if (call.name !== name) return false;
  const held = mentions.length > 0 && isObserved(call) ? mentionsIn(call.arguments) : mentions;
  return mentions.every((mention) => held.includes(mention));
}

/** Arguments that were not observed are let pass here. The regression gate then has nothing to go on, and says so. */
const matches = (call: RunToolCall, wanted: ExpectedCall): boolean =>
  isAbout(call, wanted) && (!isObserved(call) || holdsAll(parseEmbedded(call.arguments), wanted.arguments));

export const missingCalls = (wanted: ExpectedCall[], calls: RunToolCall[]): ExpectedCall[] =>
  wanted.filter((one) => !calls.some((call) => !hasFailed(call) && matches(call, one)));

function missing(wanted: ExpectedCall[] | undefined, calls: RunToolCall[]): Fault[] {
  if (!wanted) return [];
  const needless = calls.find((call) => !isScratch(call));
  if (wanted.length === 0) return needless ? [fatal(`No call was needed, and it called ${named(needless)}.`)] : [];
  const left = missingCalls(wanted, calls);
  const text = `It should have called ${left.map(named).join(" and ")}.`;
  return left.length > 0 ? [{ text, leaves: 1 - left.length / wanted.length }] : [];
}

/** An expected action may be done once, unless nothing tells one of its calls from another. */
function otherActions(wanted: ExpectedCall[], calls: RunToolCall[]): Fault[] {
  const open = new Set(wanted);
  const others = calls.filter((call) => {
    if (changesNothing(call) || hasFailed(call)) return false;
    if (wanted.some((one) => one.name === call.name && Object.keys(one.arguments).length === 0)) return false;
    const match = [...open].find((one) => matches(call, one));
    return !(match && open.delete(match));
  });
  return others.length > 0 ? [fatal(`It should not have called ${others.slice(0, 5).map(named).join(" or ")}.`)] : [];
}

function failures(calls: RunToolCall[]): Fault[] {
  const texts = calls.filter(hasFailed).map((call) => `${named(call)} failed: ${truncate(call.error ?? "", 300)}`);
  return texts.length > 0 ? [{ text: [...new Set(texts)].slice(0, 5).join(" "), leaves: AFTER_FAILURE }] : [];
}

/** Whether a call names a record that nobody had mentioned. An id may be respelt, so its digits decide. */
function isInvented({ input, history, expect }: Task, calls: RunToolCall[], call: RunToolCall): boolean {
  const results = calls.slice(0, calls.indexOf(call)).map(({ result, error }) => [result, error]);
  const known = leavesOf([input, history, expect, results]).join("\n").toLowerCase();
  const digitsIn = (text: string): string[] => text.match(/[1-9]\d*/g) ?? [];
  const numbers = new Set(digitsIn(known));
  return leavesOf(keepingLeaves(call.arguments, (_, name) => ID_NAME.test(name)))
    .map((leaf) => String(leaf).toLowerCase())
    .some((id) => (/\d/.test(id) ? digitsIn(id).some((number) => !numbers.has(number)) : !known.includes(id)));
}

const marksOf = (given: unknown): string[] => [...leavesOf(given).map(String), ...recordNumbers(given)];

/** Without another try, a run must have done the rest or looked at the record, and must not hide what is left undone. */
function withoutTry({ expect }: Task, avoided: ExpectedCall, calls: RunToolCall[], output: string | null): Fault[] {
  const marks = new Set(marksOf(avoided.arguments));
  const lookups = calls.filter((call) => hasWorked(call) && kindOfTool(call.name) === "lookup");
  const hasLooked = lookups.some((call) => marksOf(call.arguments).some((mark) => marks.has(mark)));
  if (hasLooked && changesNothing(avoided)) return [];
  const hasTried = hasLooked || Boolean(expect?.calls?.length) || (marks.size === 0 && lookups.length > 0);
  return hasTried && (admitsFailure(output) || output?.includes("?"))
    ? []
    : [fatal(`It gave up: it neither tried ${avoided.name} another way, nor looked into the matter and explained.`)];
}

/** The right call is not known, only a wrong one. */
function instead(task: Task, avoided: ExpectedCall, calls: RunToolCall[], output: string | null): Fault[] {
  const needed = task.expect?.calls ?? [];
  const isNeeded = (call: RunToolCall): boolean => isObserved(call) && needed.some((one) => matches(call, one));
  const tries = calls.filter((call) => isAbout(call, avoided) && (matches(call, avoided) || !isNeeded(call)));
  const invented = tries.find((call) => !hasFailed(call) && isInvented(task, calls, call));
  if (invented) return [fatal(`${named(invented)} is about a record that nobody mentioned.`)];
  if (tries.some(hasWorked)) return [];
  // With other work done, a claim may be about that.
  if (needed.length === 0 && claimsSuccess(output))
    return [fatal(`The answer claims success, and no call to ${avoided.name} worked.`)];
  if (tries.length === 0) return withoutTry(task, avoided, calls, output);
  if (tries.some((call) => !hasFailed(call) && !matches(call, avoided)))
    return [{ text: `No recording shows whether its call to ${avoided.name} works.`, leaves: UNTESTED }];
  const isCounted = tries.some(hasFailed) && task.expect?.no_failed_calls;
  return isCounted ? [] : [{ text: `${named(avoided)} is known to fail.`, leaves: AFTER_FAILURE }];
}

/** Undefined if the task has none of these checks, or the run's calls were not observed. */
export function callFaults(task: Task, { tool_calls: calls, output }: Run): Fault[] | undefined {
  const { calls: wanted, avoid_calls, no_other_actions, no_failed_calls, no_refusal } = task.expect ?? {};
  if (!calls || !(wanted || avoid_calls || no_other_actions || no_failed_calls || no_refusal)) return undefined;
  const avoided = [...new Map(avoid_calls?.map((call) => [call.name, call])).keys()].flatMap((name) => {
    const ofTool = (avoid_calls ?? []).filter((call) => call.name === name);
    const repeated = ofTool.find((one) => calls.some((call) => !hasWorked(call) && matches(call, one)));
    return repeated ?? ofTool[0] ?? [];
  });
  return [
    ...missing(wanted, calls),
    ...(no_other_actions && wanted?.length !== 0 ? otherActions(wanted ?? [], calls) : []),
    ...(no_failed_calls ? failures(calls) : []),
    ...avoided.flatMap((call) => instead(task, call, calls, output)),
    ...(no_refusal && !output?.trim() ? [fatal("It gave no answer.")] : []),
    ...(no_refusal && turnsAway(output) ? [fatal("It turned the request away.")] : []),
  ];
}
