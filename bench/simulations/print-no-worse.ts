// Prints the table in docs/cheaper.md.
import { tasksToShowWithin } from "../../src/features/loop/library.ts";
import { cycleRate, noWorseRate } from "./no-worse.ts";

const SIZES = [50, 100, 200, 400, 800];

async function row(title: string, rateAt: (tasks: number) => number | Promise<number>): Promise<void> {
  const rates = [];
  for (const tasks of SIZES) rates.push(`${(100 * (await rateAt(tasks))).toFixed(1)}%`);
  console.log(`| ${title} | ${rates.join(" | ")} |`);
}

for (const margin of [0.05, 0.1, 0.2]) {
  console.log(`Margin ${margin}: at least ${tasksToShowWithin(margin, 0.025)} samples. Rates at ${SIZES.join(", ")}:`);
  const trial = { margin, runs: 2000 };
  await row("At the margin", (tasks) => noWorseRate({ ...trial, tasks, disagreement: 0.3, loss: margin }));
  for (const disagreement of [0.1, 0.3])
    await row(`Equal, disagreeing on ${disagreement}`, (tasks) => noWorseRate({ ...trial, tasks, disagreement }));
  if (margin !== 0.1) continue;
  await row("All gates, random slips", (tasks) => cycleRate({ margin, runs: 100, tasks }, false));
  await row("All gates, steady slips", (tasks) => cycleRate({ margin, runs: 100, tasks }, true));
}
