import { type Command, Option } from "commander";
import { Refusal } from "../../../lib/errors.ts";
import type { JsonObject } from "../../../lib/json.ts";
import type { Cli } from "../../feature.ts";
import { type Note, recordingNotes, sharedKeyNote } from "../connect-notes.ts";
import { planPlugins } from "../connection.ts";
import { theOnlyHome } from "../home.ts";
import { HostConfig } from "../openclaw/config.ts";
import { defaultAgentName, findOpenClawHomes } from "../openclaw/home.ts";
import { pluginNotes } from "../openclaw/plugin-notes.ts";
import { EXPORTER, exporterSettings, planExporter } from "../openclaw/zero-code.ts";
import type { Keys } from "../plugin-keys.ts";
import { MEMORY, PLUGINS, RECORDER } from "../plugins.ts";
import { connectAction, type Planned } from "./connect-action.ts";
import { type ConnectOptions, choose, hostCommand } from "./connect-options.ts";

interface Options extends ConnectOptions {
  zeroCode?: boolean;
}

async function plan(options: Options, keys: Keys): Promise<Planned> {
  const { zeroCode } = options;
  const home = theOnlyHome("openclaw", findOpenClawHomes(options.home));
  const config = new HostConfig(home);
  const { id } = zeroCode ? EXPORTER : RECORDER;
  const settings = (): JsonObject => (zeroCode ? exporterSettings(home, config) : config.settings(id));
  const chosen = await choose(options, settings(), defaultAgentName(home));
  const connection = { ...options, ...chosen, home, config, keys };
  if (options.singleUser !== undefined && (zeroCode || !(options.memory || config.has(MEMORY.id))))
    throw new Refusal("invalid", "--single-user and --no-single-user are for the memory plugin. Add --memory.");
  const plans = zeroCode ? new Map([[id, await planExporter(connection)]]) : await planPlugins(connection, options);
  const notes = async (): Promise<Note[]> => [
    ...(await recordingNotes(connection, id, settings().key)),
    config.includesPlugins && `If a file that ${config.path} includes has plugins.allow, add ${id} to it.`,
    zeroCode && `Unless OpenClaw has its exporter already, run: openclaw plugins install clawhub:@openclaw/${id}`,
    sharedKeyNote(connection),
    ...pluginNotes(connection),
  ];
  return { connection, plans, notes };
}

export function addOpenClawCommand(cli: Cli, parent: Command): void {
  hostCommand(parent, "openclaw", "its profile, or main")
    .addOption(
      new Option("--zero-code", "install nothing; configure OpenClaw's own diagnostics-otel exporter").conflicts([
        "offline",
        "environment",
        ...PLUGINS.openclaw.flatMap(({ flag }) => flag?.name ?? []),
      ]),
    )
    .option("--single-user", "with --memory: one person uses this install, so every turn shares their memories")
    .option("--no-single-user", "keep memories by channel and sender (the default)")
    .action(connectAction(cli, plan));
}
