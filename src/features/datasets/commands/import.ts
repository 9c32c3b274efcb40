import { Command } from "commander";
import type { Client } from "../../../api/client.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { clearProgress, showProgress } from "../../../lib/terminal/progress.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { type ApiOptions, agentName, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { awaitRebuild } from "../../rules/index.ts";
import { importPaths } from "../import/import.ts";
import type { Format } from "../import/source.ts";
import type { Summary } from "../import/summary.ts";

interface Options extends ApiOptions {
  agent?: string;
  content: boolean;
  dryRun?: boolean;
}

const SHOWN_PROBLEMS = 50;
const TITLES: Record<Format, string> = {
  otlp: "OTLP files",
  spool: "Spool files",
  openclaw: "OpenClaw sessions",
  flywheel: "Agent Flywheel turns",
};

function describe({ read, skipped, problems, problem_count }: Summary, isDryRun: boolean): string {
  const header = ["SOURCE", "READ", "SPANS", ...(isDryRun ? ["TURNS"] : ["NEW SPANS", "NEW TURNS"])];
  const rows = read.map(({ format, sources, spans, new_spans, new_turns }) => [
    TITLES[format],
    sources,
    spans,
    ...(isDryRun ? [new_turns] : [new_spans, new_turns]),
  ]);
  const unlisted = problem_count - Math.min(problems.length, SHOWN_PROBLEMS);
  const isUnchanged = read.every(({ new_spans }) => new_spans === 0);
  const lines = [
    ...skipped.map(({ reason, count, first_path }) => `Skipped ${reason}: ${count} (first in ${first_path})`),
    ...problems
      .slice(0, SHOWN_PROBLEMS)
      .map(({ path, line, message }) => `Not read: ${path}${line === null ? "" : `:${line}`}: ${message}`),
    ...(unlisted > 0 ? [`Not read: ${unlisted} more`] : []),
    ...(isDryRun ? ["This was a dry run: nothing was stored."] : isUnchanged ? ["Nothing new was stored."] : []),
  ];
  return [...(rows.length > 0 ? [table(header, rows)] : []), ...lines.map(oneLine)].join("\n");
}

async function read(paths: string[], { agent, content }: Options, api?: Client): Promise<Summary> {
  let shown = -1;
  const onProgress = (share: number): void => {
    const percent = Math.floor(share * 100);
    if (percent !== shown) showProgress("Importing", percent, 100);
    shown = percent;
  };
  try {
    return await importPaths(paths, { agent, content, onProgress }, api);
  } finally {
    clearProgress();
  }
}

export function importCommand(cli: Cli<TrajectoryStores>): Command {
  return withApiOptions(new Command("import"))
    .description("read OTLP files, a recorder's spool, an OpenClaw home's history or Agent Flywheel captures")
    .argument("<paths...>", "files or folders; each is recognised by what it holds")
    .option("--agent <name>", "the agent for everything that does not name its own", agentName)
    .option("--no-content", "leave out messages, arguments and results (not for OTLP files)")
    .option("--dry-run", "read and check everything, but store nothing")
    .action(async (paths: string[], options: Options) => {
      const isDryRun = options.dryRun === true;
      const summary = isDryRun
        ? await read(paths, options)
        : await cli.api(options, (api) => read(paths, options, api), { creates: true });
      if (!isDryRun) await awaitRebuild(cli, options);
      print(options, { dry_run: isDryRun, ...summary }, () => describe(summary, isDryRun));
      if (summary.problem_count > 0) process.exitCode = 1;
    });
}
