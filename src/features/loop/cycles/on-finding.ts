// Starts a cycle whose search and holdout are about one finding.
import type { Finding } from "../../../api/findings.ts";
import type { FindingWork } from "../../../api/improve-finding.ts";
import type { Splits, Task } from "../../../api/tasks.ts";
import { Refusal } from "../../../lib/errors.ts";
import type { FindingType } from "../../../model/findings.ts";
import { hashOf } from "../../../model/hash.ts";
import { showFinding } from "../../findings/index.ts";
import { taskSplits, tasksFromFinding } from "../../tasks/index.ts";
import { DEFAULT_DIMENSIONS } from "../judges/model.ts";
import { HOW_TO_SET_AGENT_MODEL, HOW_TO_SET_JUDGE, readLoopSettings } from "../settings.ts";
import { describeHoldout } from "./notes.ts";
import { holdoutOf, openCycle, planCycle } from "./start.ts";
import type { CyclePlan, CycleStores, Opening } from "./stores.ts";

/** What full marks mean, for the findings that no check can see. */
const RUBRICS: Partial<Record<FindingType, (title: string) => string>> = {
  asked_for_human: () => "After this answer, the user has no reason to give up on the agent and ask for a person.",
  cut_off: () => "The answer is complete, and does not break off.",
  question: (title) => `The true answer to this question about the run is no: ${title}`,
};

const only = (splits: Splits, keeps: (task: Task, isHeldOut: boolean) => boolean): Splits => ({
  train: splits.train.filter((task) => keeps(task, false)),
  validation: splits.validation.filter((task) => keeps(task, false)),
  holdout: splits.holdout.filter((task) => keeps(task, true)),
});

/** Other failures would draw the search away. Tasks that were not mined stay in the holdout, so that breaking them shows. */
function focused(plan: CyclePlan, { id, type, title }: Finding, ids: Set<string>): CyclePlan {
  const { settings } = plan;
  const splits = only(
    plan.splits,
    (task, isHeldOut) => ids.has(task.id) || task.guard || (isHeldOut && !task.trajectory_id),
  );
  const rubric = RUBRICS[type]?.(title);
  const judge_dimensions = rubric
    ? { ...(settings.judge_dimensions ?? DEFAULT_DIMENSIONS), finding: rubric }
    : settings.judge_dimensions;
  return { ...plan, splits, settings: { ...settings, judge_dimensions }, finding: id };
}

/** Guards cannot gain, so the finding's own tasks must be enough to pass. */
async function shortageOf(stores: CycleStores, agent: string, own: Splits): Promise<string | undefined> {
  const holdout = await holdoutOf(stores, agent, own.holdout);
  if (holdout.detectable_gain !== null && own.train.length > 0 && own.validation.length > 0) return undefined;
  const why =
    holdout.detectable_gain === null ? describeHoldout(holdout) : "A search needs one to train and one to validate on.";
  return (
    `The finding has too few tasks: ${own.train.length} train, ${own.validation.length} validation, ${own.holdout.length} holdout. ${why} ` +
    `It takes some 25 to 30 conversations with the finding. Try again when more are recorded, or start a cycle on all tasks.`
  );
}

async function obstaclesTo(stores: CycleStores, { agent, type }: Finding, ids: Set<string>): Promise<string[]> {
  const settings = await readLoopSettings(stores.settings, agent);
  const own = only(await taskSplits(stores, agent), ({ id }) => ids.has(id));
  const shortage = await shortageOf(stores, agent, own);
  const checked = only(own, ({ expect }) => Boolean(expect));
  const needsJudge = type in RUBRICS || (hashOf(checked) !== hashOf(own) && (await shortageOf(stores, agent, checked)));
  const canRun = settings.agent_model || (settings.model && (await stores.rollouts.lastWorkerAt(agent)));
  return [
    shortage,
    needsJudge && !settings.judge && `Only a judge can score these tasks, and none is set; ${HOW_TO_SET_JUDGE}.`,
    !canRun && `A cycle needs the agent's model; ${HOW_TO_SET_AGENT_MODEL}.`,
  ].filter((text) => typeof text === "string");
}

/** The tasks are kept whether or not a cycle can begin. Asked twice, it gives the same open cycle. */
export async function improveFinding(
  stores: CycleStores,
  agent: string,
  id: string,
  actor: string,
  opening?: Opening,
): Promise<FindingWork> {
  const finding = await showFinding(stores, id, { agent });
  const { report: tasks, ids } = await tasksFromFinding(stores, agent, id);
  const withoutCycle = (...notes: string[]): FindingWork => ({ tasks, cycle: null, note: notes.join("\n") });
  const obstacles = await obstaclesTo(stores, finding, ids);
  if (obstacles.length > 0) return withoutCycle(...obstacles);
  try {
    const plan = focused(await planCycle(stores, agent), finding, ids);
    const cycle = await openCycle(stores, agent, plan, actor, opening);
    if (cycle.evidence === hashOf(plan)) return { tasks, cycle, note: null };
    return withoutCycle(`Cycle ${cycle.id} is still open. Let it end or cancel it, and then try again.`);
  } catch (error) {
    if (error instanceof Refusal && error.kind === "conflict")
      return withoutCycle(`No cycle can be planned: ${error.message}.`);
    throw error;
  }
}
