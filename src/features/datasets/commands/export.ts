import { resolve } from "node:path";
import { Argument, Command } from "commander";
import type { Client } from "../../../api/client.ts";
import {
  DEFAULT_HISTORY,
  EXPORT_FORMATS,
  type ExportFormat,
  MAX_HISTORY,
  type Manifest,
} from "../../../api/datasets.ts";
import { fraction, integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, printable, table } from "../../../lib/terminal/output.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { awaitRebuild } from "../../rules/index.ts";
import { turnFilterOf, withTurnFilters } from "../../turns/index.ts";
import { GOOD_REWARD } from "../export/format.ts";
import { manifestPath, writeExport } from "./write-export.ts";

interface Options extends ApiOptions {
  out?: string;
  minReward?: number;
  rollouts?: boolean;
  history: number;
}

/** OpenAI refuses a shorter training file. */
const OPENAI_MIN_EXAMPLES = 10;

function noteOn({ format, turns_read, examples, holdout_tasks }: Manifest): string[] {
  if (turns_read === 0) return ["No turn matches these filters."];
  if (examples === 0) return [];
  return [
    ...(format === "openai" && examples < OPENAI_MIN_EXAMPLES
      ? [`OpenAI needs at least ${OPENAI_MIN_EXAMPLES} examples.`]
      : []),
    ...(holdout_tasks === 0
      ? ["There are no holdout tasks to keep out. To gate a model trained on this, make tasks first and export again."]
      : []),
  ];
}

function describe(manifest: Manifest, path: string): string {
  const { examples, turns_used, turns_read, left_out } = manifest;
  const rows = left_out.map(({ count, reason, description }) => [count, reason, description]);
  return [
    `Examples: ${examples}, from ${turns_used} of ${turns_read} turns`,
    examples === 0 ? "Nothing was written." : printable(`Wrote ${path} and ${manifestPath(path)}`),
    ...(manifest.id ? [`In the ledger as ${manifest.id}. Give that as --trained-on when you propose the model.`] : []),
    ...(rows.length > 0 ? [table(["LEFT OUT", "REASON", "MEANING"], rows)] : []),
    ...noteOn(manifest),
  ].join("\n");
}

async function exportTo(path: string, api: Client, format: ExportFormat, options: Options): Promise<Manifest> {
  // Stopping this way removes the unfinished file.
  const signal = stopSignal();
  const { rollouts, history, minReward } = options;
  const query = { ...turnFilterOf(options), rollouts, history, min_reward: minReward, manifest: true };
  async function* download(): AsyncGenerator<Uint8Array> {
    yield* (await api.send("GET /v1/exports/:format", { params: { format }, query, signal })).body ?? [];
  }
  return writeExport(download(), format, path).catch((error) => {
    throw signal.aborted ? new Error("interrupted; nothing was written") : error;
  });
}

export function exportCommand(cli: Cli<TrajectoryStores>): Command {
  return withTurnFilters(withApiOptions(new Command("export")), { except: ["rollouts"] })
    .description("write turns as training data, with a manifest of what was left out")
    .addArgument(new Argument("<format>", "the file format").choices(EXPORT_FORMATS))
    .option("-o, --out <path>", "the file, or for atif a folder (default: named after the format)")
    .option(
      "--min-reward <reward>",
      `the least reward of a positive example (default: ${GOOD_REWARD}; none for atif)`,
      fraction,
    )
    .option("--rollouts", "include rollouts, with their campaign scores as rewards")
    .option("--history <turns>", "earlier turns to put in each prompt", integerBetween(0, MAX_HISTORY), DEFAULT_HISTORY)
    .action(async (format: ExportFormat, options: Options) => {
      const path = resolve(options.out ?? (format === "atif" ? format : `${format}.jsonl`));
      await awaitRebuild(cli, options);
      const manifest = await cli.api(options, (api) => exportTo(path, api, format, options));
      const isEmpty = manifest.examples === 0;
      const files = { path: isEmpty ? null : path, manifest_path: isEmpty ? null : manifestPath(path) };
      print(options, { ...files, ...manifest }, () => describe(manifest, path));
      if (isEmpty) process.exitCode = 1;
    });
}
