// What got better and worse on the holdout. It is worked out on each read, so that erased tasks leave no quotation.
import type { Campaign, CellResult } from "../../../api/campaigns.ts";
import type { Arms, Change, Changes } from "../../../api/cycles.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { hasBroken } from "../gates/breakage.ts";
import { feedbackOf } from "../optimisers/reflection.ts";

const ROUNDING = 1e-9;

const cellsByTask = ({ cells }: Campaign): Map<string, CellResult[]> => Map.groupBy(cells, (cell) => cell.task_id);
const scoreOf = (cells: CellResult[]): number | null => meanOf(cells.flatMap(({ score }) => score ?? []));
const worstOf = (cells: CellResult[]): CellResult | undefined =>
  cells.toSorted((a, b) => (a.score ?? 2) - (b.score ?? 2))[0];

function summarise(better: Change[], worse: Change[], same: number): string {
  const guards = worse.filter(({ guard }) => guard).length;
  const ofThem = guards > 0 ? ` (${guards} that had gone well in production)` : "";
  return `${better.length} ${better.length === 1 ? "task" : "tasks"} got better, ${worse.length} got worse${ofThem}, and ${same} stayed the same.`;
}

export function changesIn({ baseline, candidate }: Arms): Changes {
  const [was, is] = [cellsByTask(baseline), cellsByTask(candidate)];
  const moves = baseline.tasks.flatMap((task) => {
    const [before = [], after = []] = [was.get(task.id), is.get(task.id)];
    const [from, to, first, second] = [scoreOf(before), scoreOf(after), worstOf(before), worstOf(after)];
    if (from === null || to === null || !first || !second) return [];
    const isPoorer = Math.abs(to - from) < ROUNDING && hasBroken(task, first, second);
    const change: Change = {
      task_id: task.id,
      input: task.input,
      guard: task.guard ?? false,
      baseline: feedbackOf(first),
      candidate: isPoorer ? "Its answer no longer tells the user what the baseline's did." : feedbackOf(second),
    };
    return { change, gain: isPoorer ? -2 * ROUNDING : to - from };
  });
  const moved = (sign: number): Change[] =>
    moves
      .filter(({ gain }) => gain * sign > ROUNDING)
      .sort((a, b) => (b.gain - a.gain) * sign)
      .map(({ change }) => change);
  const [better, worse] = [moved(1), moved(-1)];
  const calls = [...baseline.cells, ...candidate.cells].flatMap(({ run }) => run?.tool_calls ?? []);
  const unrecorded_calls = calls.filter(({ unrecorded }) => unrecorded).length;
  const gap = unrecorded_calls > 0 ? ` ${unrecorded_calls} of ${calls.length} tool calls had no recording.` : "";
  const summary = summarise(better, worse, moves.length - better.length - worse.length) + gap;
  return { summary, better, worse, tool_calls: calls.length, unrecorded_calls };
}
