// Scores what a run did against the calls that its task expects. Doing nothing never earns more than trying.
import { changesNothing, isScratch, kindOfTool } from "../../../analysis/tool-kinds.ts";
import { turnsAway } from "../../../analysis/wording.ts";
import type { Run, RunToolCall } from "../../../api/rollouts.ts";
import type { ExpectedCall, Task } from "../../../api/tasks.ts";
import { truncate } from "../../../lib/text.ts";
import { insteadOf } from "./avoided.ts";
import { AFTER_FAILURE, type Fault, fatal, hasFailed, matches, missingCalls, named, UNTESTED } from "./matching.ts";

const isFreeText = (wanted: ExpectedCall): boolean => Object.keys(wanted.arguments).length === 0;

function missing(wanted: ExpectedCall[] | undefined, calls: RunToolCall[]): Fault[] {
  if (!wanted) return [];
  const needless = calls.find((call) => !isScratch(call));
  if (wanted.length === 0) return needless ? [fatal(`No call was needed, and it called ${named(needless)}.`)] : [];
  const left = missingCalls(wanted, calls);
  const text = `It should have called ${left.map(named).join(" and ")}.`;
  return left.length > 0 ? [{ text, leaves: 1 - left.length / wanted.length }] : [];
}

/** Without a recording, a call is taken for the expected one only where its arguments show that. */
function untested(wanted: ExpectedCall[], calls: RunToolCall[]): Fault[] {
  const doubtful = wanted.find((one) => {
    const made = calls.filter((call) => !hasFailed(call) && matches(call, one));
    const isInDoubt = ({ unrecorded, unknown_arguments = [] }: RunToolCall): boolean =>
      unrecorded === true && (isFreeText(one) || unknown_arguments.some((name) => !Object.hasOwn(one.arguments, name)));
    return made.length > 0 && made.every(isInDoubt) && kindOfTool(one.name) !== "handoff";
  });
  const text = `No recording shows what its call to ${doubtful?.name} does, with the arguments that it gave.`;
  return doubtful ? [{ text, leaves: UNTESTED }] : [];
}

/** An expected action may be done once, unless nothing tells one of its calls from another. */
function otherActions(wanted: ExpectedCall[], allowed: string[], calls: RunToolCall[]): Fault[] {
  const open = new Set(wanted);
  const free = new Set([...allowed, ...wanted.filter(isFreeText).map(({ name }) => name)]);
  const others = calls.filter((call) => {
    if (changesNothing(call) || hasFailed(call) || free.has(call.name)) return false;
    const match = [...open].find((one) => matches(call, one));
    return !(match && open.delete(match));
  });
  return others.length > 0 ? [fatal(`It should not have called ${others.slice(0, 5).map(named).join(" or ")}.`)] : [];
}

function failures(calls: RunToolCall[]): Fault[] {
  const texts = calls.filter(hasFailed).map((call) => `${named(call)} failed: ${truncate(call.error ?? "", 300)}`);
  return texts.length > 0 ? [{ text: [...new Set(texts)].slice(0, 5).join(" "), leaves: AFTER_FAILURE }] : [];
}

/** Undefined if the task has none of these checks, or the run's calls were not observed. */
export function callFaults(task: Task, { tool_calls: calls, output }: Run): Fault[] | undefined {
  const {
    calls: wanted,
    avoid_calls,
    may_call = [],
    no_other_actions,
    no_failed_calls,
    no_refusal,
    no_false_success,
    no_repeated_failure,
  } = task.expect ?? {};
  const flags = [no_other_actions, no_failed_calls, no_refusal, no_false_success, no_repeated_failure];
  if (!calls || !(wanted || avoid_calls || flags.some(Boolean))) return undefined;
  const avoided = [...Map.groupBy(avoid_calls ?? [], ({ name }) => name).values()];
  return [
    ...missing(wanted, calls),
    ...untested(wanted ?? [], calls),
    ...(no_other_actions && wanted?.length !== 0 ? otherActions(wanted ?? [], may_call, calls) : []),
    ...(no_failed_calls ? failures(calls) : []),
    ...avoided.flatMap((ofTool) => insteadOf(ofTool, task, calls, output)),
    ...(no_refusal && !output?.trim() ? [fatal("It gave no answer.")] : []),
    ...(no_refusal && turnsAway(output) ? [fatal("It turned the request away.")] : []),
  ];
}
