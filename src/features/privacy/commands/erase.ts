import { Argument, Command } from "commander";
import { type Erased, SUBJECT_TYPES, Subject } from "../../../api/privacy.ts";
import { describeLearner } from "../../../api/privacy-text.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { confirmLoss, type LossOptions } from "./confirm-loss.ts";

type Options = ApiOptions & LossOptions & { agent?: string; rewriteFiles?: boolean };

const NAMES = {
  traces: "traces",
  turns: "turns",
  other_turns: "turns of others in the same traces",
  feedback: "feedback",
  memories: "memories",
  lessons: "lessons",
  tasks: "mined tasks",
  rollouts: "rollouts of those tasks",
};

const countsIn = (erased: Erased): string[] =>
  Object.entries(NAMES).flatMap(([name, words]) => {
    const count = erased[name as keyof typeof NAMES];
    return count > 0 ? `  ${words}: ${count}` : [];
  });

function describe(heading: string, { type }: Subject, erased: Erased): string {
  const counts = countsIn(erased);
  const served = erased.served_lessons.map(
    (id) => `The lesson ${id} came from these turns and stays, as a release serves it. Retire it, then remove it.`,
  );
  const learners = erased.learned_by.map((entry) => oneLine(describeLearner(entry)));
  const nothing = `No trace, feedback, memory or task of this ${type} is stored. The id must match exactly.`;
  return [...(counts.length > 0 ? [heading, ...counts] : [nothing]), ...served, ...learners].join("\n");
}

function describeFiles({ files_rewritten }: Erased, { databaseUrl, clickhouseUrl, rewriteFiles }: Options): string {
  if (files_rewritten) return "No copy is left in the database's files. Backups and exports still hold what they held.";
  return databaseUrl || rewriteFiles !== false
    ? `PostgreSQL's own files and log hold the deleted rows until the server writes over them.${clickhouseUrl ? " ClickHouse removes its old files within minutes." : ""}`
    : "Copies stay in the database's files until an erasure without --no-rewrite-files.";
}

async function erase(cli: Cli, type: string, id: string, options: Options): Promise<void> {
  const { agent, dryRun, yes, rewriteFiles } = options;
  const subject = Subject.parse({ type, id, agent });
  const erased = await cli.api(options, async (api) => {
    const run = (dry_run?: boolean): Promise<Erased> =>
      api.call("POST /v1/erasures", { body: { ...subject, dry_run, rewrite_files: rewriteFiles } });
    const atStake = yes || dryRun ? undefined : await run(true);
    if (atStake && countsIn(atStake).length > 0) await confirmLoss(describe("This would erase", subject, atStake));
    return run(dryRun);
  });
  print(options, erased, () =>
    dryRun
      ? describe("This would erase", subject, erased)
      : `${describe("Erased", subject, erased)}\n${describeFiles(erased, options)}`,
  );
}

export const eraseCommand = (cli: Cli): Command =>
  withApiOptions(new Command("erase"))
    .description("erase a trace, a conversation or a user, with all that was derived from it")
    .addArgument(new Argument("<type>").choices(SUBJECT_TYPES))
    .argument("<id>", "for a user on a channel, both: telegram:42")
    .option("--agent <name>", "look for the conversation or user under this agent alone")
    .option("--rewrite-files", "clear old copies from SQLite's files (default)")
    .option("--no-rewrite-files", "leave that to a later erasure")
    .option("--dry-run", "show what would be erased")
    .option("--yes", "erase without asking")
    .action((type: string, id: string, options: Options) => erase(cli, type, id, options));
