import { Command } from "commander";
import { ApiError, type Client } from "../../../api/client.ts";
import type { Finding } from "../../../api/findings.ts";
import { FORMAT_TITLES, undatedText } from "../../../api/import-text.ts";
import { terminalLog } from "../../../lib/terminal/log.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { clearProgress, showProgress } from "../../../lib/terminal/progress.ts";
import { truncate } from "../../../lib/text.ts";
import { DAY } from "../../../lib/time.ts";
import type { Metered } from "../../../model/usage.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { type ApiOptions, agentName, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { awaitRebuild } from "../../rules/index.ts";
import { type Deliver, deliverTo } from "../import/deliver.ts";
import { importPaths } from "../import/import.ts";
import { importer } from "../import/store-new.ts";
import type { Summary } from "../import/summary.ts";

interface Options extends ApiOptions {
  agent?: string;
  content: boolean;
  dryRun?: boolean;
}

const SHOWN_PROBLEMS = 50;
const SHOWN_FINDINGS = 5;
const NO_TURNS = "There are no turns to show: it takes a span of an agent, a model call or a tool call to make one.";
/** What the overview shows unless it is told otherwise. */
const RECENT_MS = 7 * DAY;

function describe({ read, skipped, problems, problem_count, undated, last_at }: Summary, isDryRun: boolean): string {
  const header = ["SOURCE", "READ", "SPANS", ...(isDryRun ? ["TURNS"] : ["NEW SPANS", "NEW TURNS"])];
  const rows = read.map(({ format, sources, spans, new_spans, new_turns }) => [
    FORMAT_TITLES[format],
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
    ...(undated > 0 ? [undatedText(undated)] : []),
    ...(last_at && Date.parse(last_at) < Date.now() - RECENT_MS
      ? [`The latest of it is from ${last_at.slice(0, 10)}, so choose a longer time range in the UI.`]
      : []),
    ...(isDryRun ? ["This was a dry run: nothing was stored."] : isUnchanged ? ["Nothing new was stored."] : []),
  ];
  return [...(rows.length > 0 ? [table(header, rows)] : []), ...lines.map(oneLine)].join("\n");
}

function describeFindings(findings: Finding[]): string {
  const rows = findings.map(({ id, agent, turns, title }) => [id, agent, turns, truncate(title, 90)]);
  const worst = table(["ID", "AGENT", "TURNS", "FINDING"], rows);
  return `What is going wrong, worst first:\n${worst}\n\nFor one, run: ${ownCommand("findings show")} ID`;
}

/** What the report ends with. Undefined where the key may import but not read. */
async function verdictOn(api: Client, agent?: string): Promise<{ findings: Finding[]; text: string } | undefined> {
  try {
    const { items: findings } = await api.call("GET /v1/findings", { query: { agent, limit: SHOWN_FINDINGS } });
    if (findings.length > 0) return { findings, text: describeFindings(findings) };
    const turns = await api.call("GET /v1/trajectories", { query: { agent, limit: 1 } });
    return { findings, text: turns.items.length > 0 ? "No rule found anything wrong." : NO_TURNS };
  } catch (error) {
    if (error instanceof ApiError && error.status === 403) return undefined;
    throw error;
  }
}

async function read(paths: string[], { agent, content }: Options, deliver?: Deliver): Promise<Summary> {
  let shown = -1;
  const onProgress = (share: number): void => {
    const percent = Math.floor(share * 100);
    if (percent !== shown) showProgress("Importing", percent, 100);
    shown = percent;
  };
  try {
    return await importPaths(paths, { agent, content, onProgress }, deliver);
  } finally {
    clearProgress();
  }
}

function store(cli: Cli<TrajectoryStores & Metered>, paths: string[], options: Options): Promise<Summary> {
  if (options.url) return cli.api(options, (api) => read(paths, options, deliverTo(api)));
  // Through the route, every span would be encoded and decoded once more.
  return cli.store(options, (stores) => read(paths, options, importer(stores, terminalLog)), { creates: true });
}

export function importCommand(cli: Cli<TrajectoryStores & Metered>): Command {
  return withApiOptions(new Command("import"))
    .description("read chat logs, agents' transcripts, and traces from OTLP files, Jaeger, Tempo, Langfuse or Phoenix")
    .argument("<paths...>", "files or folders; each is recognised by what it holds")
    .option("--agent <name>", "the agent for everything that does not name its own", agentName)
    .option("--no-content", "leave out messages, arguments and results (not for files of spans)")
    .option("--dry-run", "read and check everything, but store nothing")
    .action(async (paths: string[], options: Options) => {
      const isDryRun = options.dryRun === true;
      const summary = await (isDryRun ? read(paths, options) : store(cli, paths, options));
      if (!isDryRun) await awaitRebuild(cli, options);
      const hasStored = !isDryRun && summary.last_at !== null;
      const verdict = hasStored ? await cli.api(options, (api) => verdictOn(api, options.agent)) : undefined;
      print(options, { dry_run: isDryRun, ...summary, findings: verdict?.findings ?? null }, () =>
        [describe(summary, isDryRun), verdict?.text].filter(Boolean).join("\n\n"),
      );
      if (summary.problem_count > 0) process.exitCode = 1;
    });
}
