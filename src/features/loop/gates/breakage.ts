// Tells, for one task, whether the candidate broke what the baseline did.
import { identifyingArguments, leavesOf } from "../../../analysis/arguments.ts";
import { changesNothing } from "../../../analysis/tool-kinds.ts";
import { tellsOf, turnsAway } from "../../../analysis/wording.ts";
import type { CellResult } from "../../../api/campaigns.ts";
import type { Run, RunToolCall } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import { missingCalls } from "../judges/matching.ts";
import type { Pair } from "./pairs.ts";

/** A model judge seldom gives full marks. */
export const GOOD_JUDGEMENT = 0.8;

const isRight = ({ verified, judged }: CellResult): boolean =>
  verified === null ? (judged ?? 0) >= GOOD_JUDGEMENT : verified === 1;

function madeItsCalls({ expect }: Task, { run }: CellResult): boolean {
  return Boolean(expect?.calls?.length) && missingCalls(expect?.calls ?? [], run?.tool_calls ?? []).length === 0;
}

/** Whether the run served its user: without fault, or at least with all the calls that were needed. */
export const hasServed = (task: Task, cell: CellResult): boolean => isRight(cell) || madeItsCalls(task, cell);

export const isAnswer = (run: Run | null): boolean => Boolean(run?.output?.trim()) && !turnsAway(run?.output ?? null);

/** Where a run only looks things up or runs commands, its answer is most of what shows the work. */
function tellsWhatItFound({ input }: Task, run: Run | null): boolean {
  const calls = run?.tool_calls ?? [];
  const isReading = calls.every(
    (call) => changesNothing(call) || leavesOf(identifyingArguments(call.arguments)).length === 0,
  );
  return isReading && tellsOf(calls, run?.output ?? null, input);
}

/** A run that is excluded in one arm alone counts too, or a candidate could hide its breakage so. */
export function hasBroken(task: Task, before: CellResult, after: CellResult): boolean {
  if (!hasServed(task, before) || after.status === "skipped") return false;
  return (
    !hasServed(task, after) ||
    (isRight(before) && !isRight(after)) ||
    (isAnswer(before.run) && !isAnswer(after.run)) ||
    (tellsWhatItFound(task, before.run) && !tellsWhatItFound(task, after.run))
  );
}

/** Checks that a run cannot meet by doing nothing, or by doing just anything. */
function showsWork({ expect }: Task, cell: CellResult): boolean {
  const { answer_equals, answer_contains, tools_called, calls, tools_not_called } = expect ?? {};
  const isStated = [answer_equals, answer_contains, tools_called, calls, tools_not_called].some((one) => one?.length);
  return isRight(cell) && (isStated || typeof cell.run?.verified === "number");
}

/** The tools whose failures the candidate ended by no longer calling them anywhere, with nothing in their place. */
export function abandonedTools(pairs: Pair[]): string[] {
  const callsOf = ({ run }: CellResult): RunToolCall[] => run?.tool_calls ?? [];
  const stillCalled = new Set(pairs.flatMap(({ after }) => callsOf(after).map(({ name }) => name)));
  const dropped = pairs.flatMap(({ task, before, after }) =>
    showsWork(task, after)
      ? []
      : callsOf(before)
          .filter(({ name, outcome }) => outcome === "failed" && !stillCalled.has(name))
          .map(({ name }) => ({ name, task })),
  );
  // One task is too few to tell a habit from chance.
  const byTool = [...Map.groupBy(dropped, ({ name }) => name)];
  return byTool.flatMap(([name, all]) => (new Set(all.map(({ task }) => task)).size > 1 ? name : []));
}
