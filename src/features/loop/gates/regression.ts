import { describeMargin } from "../../../api/release-text.ts";
import type { Task } from "../../../api/tasks.ts";
import { seedOf } from "../../../model/hash.ts";
import { runArms } from "../campaigns/campaign.ts";
import { isObserved } from "../judges/matching.ts";
import { abandonedTools, hasBroken, hasServed } from "./breakage.ts";
import { type Gate, type GateInput, type GateOptions, notEvaluated } from "./gate.ts";
import { type Pair, pairUp } from "./pairs.ts";

/** Further runs of each arm, on a task that broke. */
export const RERUNS = 2;
/** A sign test, one-sided at 90%. */
const Z = 1.28;
/** Of the working tasks: a net loss below this may be noise, and twice this may not break for sure. */
const SMALL_SHARE = 0.05;
/** Even on a task that is a coin toss, luck repeats less often than this. */
const LUCK_THAT_REPEATS = 1 / 3;
/** With fewer of its guards working, the baseline is not the agent that was recorded. */
const MIN_GUARDS_WORKING = 0.2;

const isBroken = ({ task, before, after }: Pair): boolean => hasBroken(task, before, after);
const tasksOf = (pairs: Pair[]): Task[] => [...new Set(pairs.map(({ task }) => task))];

/** The tasks for which `holds` is true of most repeats. */
const mostly = (pairs: Pair[], holds: (pair: Pair) => boolean): Task[] =>
  [...Map.groupBy(pairs, ({ task }) => task)].flatMap(([task, all]) =>
    all.filter(holds).length >= all.length / 2 ? task : [],
  );

/** A model's luck breaks a task once. The candidate breaks it each time. Undefined if the ceiling forbids finding out. */
async function brokenAgain({ bench, baseline, candidate }: GateInput, tasks: Task[]): Promise<Task[] | undefined> {
  const again = { ...bench, repeats: RERUNS, seed: seedOf([bench.seed, "again"]) };
  const arms = await runArms(again, [baseline.arm, candidate.arm], tasks);
  if (arms.some(({ skipped }) => skipped > 0)) return undefined;
  const spared = new Set(tasksOf(pairUp(...arms).filter((pair) => !isBroken(pair))));
  return tasks.filter((task) => !spared.has(task));
}

function blindSpot(pairs: Pair[], working: Task[]): string | undefined {
  const guards = tasksOf(pairs).filter(({ guard, expect }) => guard && expect?.calls?.length !== 0);
  const held = guards.filter((task) => working.includes(task)).length;
  if (held < guards.length * MIN_GUARDS_WORKING)
    return `The baseline itself does only ${held} of ${guards.length} guards that call a tool, too few to show what breaks.`;
  const needsArguments = ({ expect }: Task): boolean =>
    expect?.calls?.some((call) => Object.keys(call.arguments).length > 0) ?? false;
  if (pairs.some(({ task, after }) => needsArguments(task) && after.run?.tool_calls?.some((call) => !isObserved(call))))
    return "The runs' calls came without arguments, so a call on the wrong record would go unseen. Have the worker record content.";
  return undefined;
}

/**
 * Holds a candidate that breaks what worked, whatever it gains elsewhere. Another model always does some tasks
 * otherwise, so one that aims to be cheaper may break the margin's share of them. Gains make up for none of that.
 */
export function regressionGate({ required = true }: GateOptions = {}): Gate {
  return {
    name: "regression",
    required,
    async evaluate(input) {
      const pairs = pairUp(input.baseline, input.candidate);
      const working = mostly(pairs, ({ task, before }) => hasServed(task, before));
      const broken = mostly(pairs, isBroken);
      // Guards once worked, so those that only the candidate does show how much the model's luck moves.
      const lucky = mostly(pairs, ({ task, before, after }) => task.guard === true && hasBroken(task, after, before));
      const abandoned = abandonedTools(pairs);
      const details = { working: working.length, broken: broken.map(({ id }) => id), lucky: lucky.length, abandoned };
      const fail = (summary: string) => ({ status: "fail", summary, details }) as const;
      const broke = `It broke ${broken.length} of the ${working.length} tasks that worked`;

      const { margin = 0 } = input;
      const allowed = working.length * margin;
      const allowance = margin > 0 ? ` The margin of ${describeMargin(margin)} allows ${Math.floor(allowed)}.` : "";
      if (margin > 0 && working.length === 0)
        return notEvaluated("No task worked before, so nothing shows that the candidate does any work.", details);

      const loss = broken.length - lucky.length;
      if (loss > Z * Math.sqrt(broken.length + lucky.length) && loss > Math.max(allowed, working.length * SMALL_SHARE))
        return fail(`${broke}.${allowance}`);
      if (abandoned.length > 0)
        return fail(`It fails less by never calling ${abandoned.join(" or ")}, and no check shows that work done.`);
      const blind = blindSpot(pairs, working);
      if (blind) return notEvaluated(blind, details);
      const sure = await brokenAgain(input, broken);
      if (!sure) return notEvaluated(`${broke}, and the ceiling left no runs to tell that from chance.`, details);
      const again = `${broke}, ${sure.length} of them in each of ${RERUNS} more runs`;
      if (sure.length > Math.min(lucky.length * LUCK_THAT_REPEATS, working.length * 2 * SMALL_SHARE))
        return { status: sure.length > allowed ? "fail" : "pass", summary: `${again}.${allowance}`, details };
      const intact =
        working.length > 0
          ? `All ${working.length} tasks that worked still do.`
          : "No task worked before, so none broke.";
      const chance = `${again}, and did ${lucky.length} guards that the baseline missed. That is within chance.`;
      return { status: "pass", summary: broken.length > 0 ? chance : intact, details };
    },
  };
}
