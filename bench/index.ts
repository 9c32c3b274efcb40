// `npm run bench`: measures what docs/benchmarks.md reports, and prints it as Markdown.
import { cpus, totalmem } from "node:os";
import { Command, Option } from "commander";
import { integerBetween } from "../src/lib/terminal/arguments.ts";
import { measureLongTurn } from "./long-turn.ts";
import { PEERS } from "./peers/index.ts";
import { measureRecall } from "./recall.ts";
import { measureRecorder } from "./recorder.ts";
import { type Figures, report } from "./report.ts";
import { measureVolume, STAGE_SPANS } from "./volume.ts";

const PARTS = ["volume", "turn", "recorder", "recall", "peers"];

const { spans, only, databaseUrl } = new Command("npm run bench --")
  .option("--spans <count>", "how far to fill the store", integerBetween(STAGE_SPANS, 1e9), 2_000_000)
  .addOption(new Option("--only <parts...>", "what to measure").choices(PARTS).default(PARTS))
  .option("--database-url <url>", "measure the volume and the long turn on this empty PostgreSQL database")
  .parse()
  .opts<{ spans: number; only: string[]; databaseUrl?: string }>();

const figures: Figures = { peers: [] };
// First, while this process's heap is as small as a gateway's would be.
if (only.includes("recorder")) figures.recorder = measureRecorder();
if (only.includes("volume")) figures.volume = await measureVolume(spans, databaseUrl);
if (only.includes("turn")) figures.turn = await measureLongTurn(databaseUrl);
if (only.includes("recall")) figures.recall = await measureRecall();
for (const peer of only.includes("peers") ? PEERS : []) {
  try {
    figures.peers.push({ name: peer.name, ...(await peer.measure()) });
  } catch (error) {
    // The other figures took too long to throw away.
    console.error(error);
    process.exitCode = 1;
  }
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${memory}, Node ${process.versions.node}\n\n${report(figures)}`);
