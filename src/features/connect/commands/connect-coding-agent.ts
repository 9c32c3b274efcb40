import type { Command } from "commander";
import type { Cli } from "../../feature.ts";
import { makeChanges } from "../changes.ts";
import { CODING_AGENTS, type CodingAgentId } from "../coding-agents/agents.ts";
import { planAgent } from "../coding-agents/connect.ts";
import { openHome } from "../coding-agents/home.ts";
import type { Keys } from "../plugin-keys.ts";
import { type Connected, connectAndReport } from "./connect-action.ts";
import { type ConnectOptions, choose, withDeliveryOptions } from "./connect-options.ts";

interface Options extends ConnectOptions {
  replace?: boolean;
}

async function connect(id: CodingAgentId, options: Options, keys: Keys): Promise<Connected> {
  const home = openHome(id, options.home);
  const { choices, url } = await choose(options, home.receipt ?? {}, id);
  const { changes, diff, notes } = await planAgent({ ...options, id, home, keys, choices, url: String(url) });
  const dry_run = options.dryRun === true;
  return {
    home: home.folder,
    agent: choices.agent,
    content: choices.content,
    url: url ?? null,
    dry_run,
    changes: await makeChanges(changes, dry_run),
    diff: diff(),
    notes: (await notes()).filter((note) => typeof note === "string"),
  };
}

export function addCodingAgentCommand(cli: Cli, parent: Command, id: CodingAgentId): void {
  const { title, files } = CODING_AGENTS[id];
  const command = parent
    .command(id)
    .description(`make ${title} export, through its own settings`)
    .option("--home <dir>", `the folder of its ${files.at(-1)} (default: the one that ${title} uses)`);
  withDeliveryOptions(command, id)
    .option("--replace", "take over from the endpoint that it exports to now")
    .action((options: Options) =>
      connectAndReport(cli, options, async (keys) => [
        await connect(id, options, keys),
        `If ${title} is running, restart it.`,
      ]),
    );
}
