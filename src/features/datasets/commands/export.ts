import { resolve } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { withExistingStore } from "../../../app/cli/data.ts";
import type { Store } from "../../../app/store.ts";
import { fraction, integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, printable, table } from "../../../lib/terminal/output.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { Time } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { deriveStale } from "../../rules/index.ts";
import { manifestPath, writeExport } from "../export/files.ts";
import { GOOD_REWARD } from "../export/format.ts";
import { DEFAULT_HISTORY, MAX_HISTORY } from "../export/history.ts";
import { type ExportOptions, FORMAT_NAMES, type FormatName, startExport } from "../export/index.ts";
import type { Manifest } from "../export/manifest.ts";

interface Options extends DataOptions, ExportOptions {
  out?: string;
}

/** OpenAI refuses a shorter training file. */
const OPENAI_MIN_EXAMPLES = 10;

function time(text: string): Date {
  const { data } = Time.safeParse(text);
  if (!data) throw new InvalidArgumentError("Give a date such as 2026-03-01, or a time such as 2026-03-01T12:00:00Z.");
  return data;
}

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
    ...(rows.length > 0 ? [table(["LEFT OUT", "REASON", "MEANING"], rows)] : []),
    ...noteOn(manifest),
  ].join("\n");
}

async function exportTo(path: string, store: Store, format: FormatName, options: Options): Promise<Manifest> {
  await deriveStale(store);
  // Stopping this way removes the unfinished file.
  const signal = stopSignal();
  const started = await startExport(store, format, { ...options, signal });
  await writeExport(started, path).catch((error) => {
    throw signal.aborted ? new Error("interrupted; nothing was written") : error;
  });
  return started.manifest;
}

export function exportCommand(): Command {
  return withDataOptions(new Command("export"))
    .description("write turns as training data, with a manifest of what was left out")
    .addArgument(new Argument("<format>", "the file format").choices(FORMAT_NAMES))
    .option("-o, --out <path>", "the file, or for atif a folder (default: named after the format)")
    .option("--agent <name>", "only this agent's turns")
    .option("--from <time>", "only turns that started then or later", time)
    .option("--to <time>", "only turns that started before then", time)
    .option(
      "--min-reward <reward>",
      `the least reward of a positive example (default: ${GOOD_REWARD}; none for atif)`,
      fraction,
    )
    .option("--rollouts", "include rollouts, with their campaign scores as rewards")
    .option("--history <turns>", "earlier turns to put in each prompt", integerBetween(0, MAX_HISTORY), DEFAULT_HISTORY)
    .action(async (format: FormatName, options: Options) => {
      const path = resolve(options.out ?? (format === "atif" ? format : `${format}.jsonl`));
      const manifest = await withExistingStore(options, (store) => exportTo(path, store, format, options));
      const isEmpty = manifest.examples === 0;
      const files = { path: isEmpty ? null : path, manifest_path: isEmpty ? null : manifestPath(path) };
      print(options, { ...files, ...manifest }, () => describe(manifest, path));
      if (isEmpty) process.exitCode = 1;
    });
}
