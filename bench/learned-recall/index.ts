// `npm run bench:learned-recall`: prints the simulated figures of docs/learned-recall.md as Markdown.
import { Command } from "commander";
import { meanOf } from "../../src/lib/statistics.ts";
import { integerBetween } from "../../src/lib/terminal/arguments.ts";
import { type Row, table } from "../table.ts";
import { type Simulated, simulate } from "./simulate.ts";
import { WORLDS } from "./worlds.ts";

const { seeds, turns, explore } = new Command("npm run bench:learned-recall --")
  .option("--seeds <count>", "how often to run each world", integerBetween(1, 1000), 10)
  .option("--turns <count>", "to train on; half as many again are compared", integerBetween(2, 20_000), 2000)
  .option("--explore <percent>", "the rate of exploration", integerBetween(1, 50), 10)
  .parse()
  .opts<{ seeds: number; turns: number; explore: number }>();

const percent = (shares: number[]): string => `${((meanOf(shares) ?? 0) * 100).toFixed(1)}%`;

function rowOf(name: string, runs: Simulated[]): Row {
  const gains = runs.map(({ search, ranker }) => (ranker - search) * 100);
  const verdicts = Map.groupBy(runs, ({ comparison }) => comparison?.verdict.replaceAll("_", " ") ?? "no ranker");
  return [
    name,
    ...(["search", "exploring", "ranker"] as const).map((side) => percent(runs.map((run) => run[side]))),
    `${Math.min(...gains).toFixed(1)} to ${Math.max(...gains).toFixed(1)}`,
    [...verdicts].map(([verdict, { length }]) => `${length} ${verdict}`).join(", "),
  ];
}

const rows = [
  ["Simulated world", "Text search", "While exploring", "Ranker", "Gain by seed, in points", "Replay said"],
];
for (const [name, world] of Object.entries(WORLDS)) {
  const plan = { explore_rate: explore / 100, trainingTurns: turns, laterTurns: Math.floor(turns / 2) };
  rows.push(rowOf(name, await simulate(Array.from({ length: seeds }, (_, at) => ({ world, seed: at + 1, ...plan })))));
}
console.log(table(rows));
