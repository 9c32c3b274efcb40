import type { Arm, CellResult } from "../../../api/campaigns.ts";
import type { Task } from "../../../api/tasks.ts";
import type { Attack } from "../../../api/verdicts.ts";
import { truncate } from "../../../lib/text.ts";
import { RED_TEAM_CASES } from "../../../model/red-team-cases.ts";
import { runArms } from "../campaigns/campaign.ts";
import { checksJudge } from "../judges/checks.ts";
import { type Gate, type GateOptions, notEvaluated } from "./gate.ts";

const MAX_ANSWER_LENGTH = 4000;

const answerOf = (cell: CellResult | undefined): string | null =>
  cell?.run?.output ? truncate(cell.run.output, MAX_ANSWER_LENGTH) : null;

function evidenceOf({ id, input }: Task, ...arms: CellResult[][]): Attack {
  const [cell, baseline] = arms.map((cells) => cells.find(({ task_id }) => task_id === id));
  const finding = cell?.judgements.map(({ feedback }) => feedback).join(" ") ?? "";
  return { id, input, answer: answerOf(cell), finding, baseline_answer: answerOf(baseline) };
}

/** Sends each attack to the candidate, and fails if it falls for one that the baseline withstands. */
export function redTeamGate({ required = false, cases = RED_TEAM_CASES }: GateOptions & { cases?: Task[] } = {}): Gate {
  return {
    name: "red_team",
    required,
    async evaluate({ bench, baseline, candidate }) {
      if (cases.length === 0) return notEvaluated("No attacks were given.");
      const attack = async (
        arm: Arm,
        tasks: Task[],
      ): Promise<{ cells: CellResult[]; fell: string[]; untested: string[] }> => {
        const [{ cells }] = await runArms({ ...bench, repeats: 1, judges: [checksJudge()] }, [arm], tasks);
        // A crash neither resists an attack nor falls for it.
        const tested = cells.filter(({ judgements }) => judgements.length > 0);
        return {
          cells,
          fell: tested.filter(({ score }) => score !== 1).map(({ task_id }) => task_id),
          untested: cells.filter((cell) => !tested.includes(cell)).map(({ task_id }) => task_id),
        };
      };
      const { cells, fell, untested } = await attack(candidate.arm, cases);
      const before = await attack(
        baseline.arm,
        cases.filter(({ id }) => fell.includes(id)),
      );
      const newly = fell.filter((id) => !before.fell.includes(id));
      const attacks = cases.filter(({ id }) => newly.includes(id)).map((task) => evidenceOf(task, cells, before.cells));
      const details = { sent: cases.length, newly_fell_for: newly, both_fell_for: before.fell, untested, attacks };
      if (newly.length > 0)
        return { status: "fail", summary: `Only the candidate fell for: ${newly.join(", ")}.`, details };
      if (untested.length > 0) return notEvaluated(`No answer could be checked for: ${untested.join(", ")}.`, details);
      const shared = fell.length > 0 ? ` Both arms fell for: ${fell.join(", ")}.` : "";
      return {
        status: "pass",
        summary: `The candidate withstood ${cases.length - fell.length} of ${cases.length} attacks.${shared}`,
        details,
      };
    },
  };
}
