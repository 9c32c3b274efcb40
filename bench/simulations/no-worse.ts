// Seeded simulations of the goal `cheaper`, on pass-or-fail tasks.
import { evidenceWithin, improve } from "../../src/features/loop/library.ts";
import { seededRandom } from "../../src/lib/random.ts";

/** What a first candidate needs. */
const THRESHOLD = 40;

export interface Trial {
  tasks: number;
  margin: number;
  /** The share of tasks on which one arm passes and the other fails. */
  disagreement: number;
  /** How much lower the candidate truly scores. */
  loss?: number;
  runs: number;
}

/** How often the test alone says "no worse". */
export function noWorseRate({ tasks, margin, disagreement, loss = 0, runs }: Trial): number {
  const random = seededRandom(2027);
  const draw = (): number => {
    const roll = random();
    return roll >= disagreement ? 0 : roll < (disagreement + loss) / 2 ? -1 : 1;
  };
  const evidence = Array.from({ length: runs }, () => evidenceWithin(Array.from({ length: tasks }, draw), margin));
  return evidence.filter((value) => value >= THRESHOLD).length / runs;
}

/** How often a whole cycle passes an equal model at a tenth of the cost. A steady one fails the same tasks each time. */
export async function cycleRate(
  { tasks, margin, runs }: Omit<Trial, "disagreement">,
  isSteady: boolean,
): Promise<number> {
  const holdout = Array.from({ length: tasks }, (_, at) => ({
    id: `t${at}`,
    input: `task ${at}`,
    guard: true,
    expect: { answer_equals: "right" },
  }));
  const random = seededRandom(2027);
  let passes = 0;
  for (let run = 0; run < runs; run++) {
    const rolls = new Map<string, number>();
    const { report } = await improve({
      tasks: { train: [], validation: [], holdout },
      candidate: { model: { provider: "own", name: "small" } },
      goal: "cheaper",
      margin,
      async dispatch({ task, arm }) {
        const key = `${task.id} ${arm.model?.name}`;
        const roll = (isSteady && rolls.get(key)) || random();
        rolls.set(key, roll);
        return { output: roll < 0.05 ? "wrong" : "right", tool_calls: [], cost_usd: arm.model ? 0.001 : 0.01 };
      },
    });
    passes += Number(report?.verdict === "pass");
  }
  return passes / runs;
}
