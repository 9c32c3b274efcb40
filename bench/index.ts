// `npm run bench`: measures what docs/benchmarks.md reports, and prints it as Markdown.
import { cpus, totalmem } from "node:os";
import { Command, Option } from "commander";
import { integerBetween } from "../src/lib/terminal/arguments.ts";
import { tryFullDisk } from "./crashes/full-disk.ts";
import { tryKills } from "./crashes/kills.ts";
import { measureImport } from "./import.ts";
import { PEERS } from "./peers/index.ts";
import { measureProjects } from "./projects.ts";
import { measureRecall } from "./recall.ts";
import { measureRecorder } from "./recorder.ts";
import { measureReplicas } from "./replicas.ts";
import { type Figures, report } from "./report.ts";
import { secondsOf } from "./send.ts";
import { SHAPES } from "./shapes/index.ts";
import type { Row } from "./table.ts";
import { measureVolume, STAGE_SPANS } from "./volume.ts";

interface Options {
  spans: number;
  importMb: number;
  kills: number;
  seed: number;
  only: string[];
  databaseUrl?: string;
}

interface Part {
  name: string;
  /** Another name that chooses it, together with its like. */
  group?: string;
  run(options: Options): Promise<unknown>;
}

const figures: Figures = { peers: [], rows: [] };
const add = (rows: Row[]): number => figures.rows.push(...rows);

const PARTS: Part[] = [
  // First, while this process's heap is as small as a gateway's would be.
  { name: "recorder", run: async () => (figures.recorder = measureRecorder()) },
  { name: "volume", run: async ({ spans, databaseUrl }) => (figures.volume = await measureVolume(spans, databaseUrl)) },
  ...Object.entries(SHAPES).map(([name, measure]) => ({ name, group: "shapes", run: () => measure().then(add) })),
  { name: "replicas", run: () => measureReplicas().then(add) },
  { name: "projects", run: () => measureProjects().then(add) },
  { name: "import", run: ({ importMb }) => measureImport(importMb).then(add) },
  { name: "recall", run: async () => (figures.recall = await measureRecall()) },
  ...Object.entries(PEERS).map(([name, peer]) => ({
    name,
    group: "peers",
    run: async () => figures.peers.push({ name: peer.name, ...(await peer.measure()) }),
  })),
  {
    name: "sigkill",
    group: "kills",
    run: ({ kills, seed, databaseUrl }) => tryKills(kills, seed, databaseUrl).then(add),
  },
  { name: "full-disk", group: "kills", run: ({ seed }) => tryFullDisk(seed).then(add) },
];
const choices = [...new Set(PARTS.flatMap(({ name, group }) => [group ?? name, name]))];
const byDefault = [...new Set(PARTS.map(({ name, group }) => group ?? name))].filter((name) => name !== "kills");

const options = new Command("npm run bench --")
  .addOption(new Option("--only <parts...>", "what to measure").choices(choices).default(byDefault))
  .option("--spans <count>", "how far to fill the store", integerBetween(STAGE_SPANS, 1e9), 2_000_000)
  .option("--import-mb <size>", "how large a file to import", integerBetween(1, 1e5), 1000)
  .option("--kills <count>", "how often to kill the service", integerBetween(1, 1e5), 200)
  .option("--seed <number>", "for the load and the moments of the kills", integerBetween(0, 1e9), 1)
  .option("--database-url <url>", "run volume or sigkill on this empty PostgreSQL database")
  .parse()
  .opts<Options>();

for (const { name, group = name, run } of PARTS) {
  if (!options.only.includes(name) && !options.only.includes(group)) continue;
  try {
    console.error(`${name} took ${Math.round(await secondsOf(() => run(options)))} s`);
  } catch (error) {
    // The other figures took too long to throw away.
    console.error(`${name} failed:`, error);
    add([[name, "", "", "**failed**"]]);
    process.exitCode = 1;
  }
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${memory}, Node ${process.versions.node}\n\n${report(figures)}`);
