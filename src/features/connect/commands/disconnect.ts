import { existsSync } from "node:fs";
import { Argument, Command } from "commander";
import { Refusal } from "../../../lib/errors.ts";
import { print } from "../../../lib/terminal/output.ts";
import { readHealth } from "../../../model/spool/health.ts";
import { purgeSpool } from "../../../model/spool/purge.ts";
import { type ApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { type Change, type ChangeReport, describeChanges, makeChanges } from "../changes.ts";
import { CODING_AGENT_IDS, type CodingAgentId, isCodingAgent } from "../coding-agents/agents.ts";
import { connectedAgents, disconnectAgent } from "../coding-agents/disconnect.ts";
import { handInstallRemovals } from "../dsh/home.ts";
import { HOST_NAMES, type Home, type HostId, type PluginConfig } from "../home.ts";
import { connectedHome, findHomes, isConnected, openConfig, RESTART } from "../hosts.ts";
import { HostConfig } from "../openclaw/config.ts";
import { planExporterRemoval } from "../openclaw/zero-code.ts";
import { type Keys, withKeys } from "../plugin-keys.ts";
import { installedFolder, PLUGINS, type Plugin, uninstall } from "../plugins.ts";
import { recorderSettings } from "../recorder.ts";

interface Options extends ApiOptions {
  home?: string;
  purgeData?: boolean;
  dryRun?: boolean;
}

/** Takes the plugin out of `config`, in memory, and lists what else must happen. */
async function planRemoval(keys: Keys, home: Home, config: PluginConfig, plugin: Plugin): Promise<Change[]> {
  const key = await keys.find(config.settings(plugin.id).key);
  config.removePlugin(plugin.id);
  const folder = installedFolder(home, plugin);
  const removal = existsSync(folder) ? [{ what: `remove ${folder}`, make: () => uninstall(home, plugin) }] : [];
  return [...removal, ...keys.revocation(key, plugin)];
}

async function disconnectHost(host: HostId | undefined, options: Options, keys: Keys): Promise<ChangeReport> {
  const home = connectedHome(options.home, host);
  const config = openConfig(home);
  const { spoolDir } = recorderSettings(home);
  const waiting = readHealth(spoolDir).spool.spans;

  const removals = config instanceof HostConfig ? await planExporterRemoval(keys, home, config) : [];
  for (const plugin of PLUGINS[home.host]) removals.push(...(await planRemoval(keys, home, config, plugin)));
  // The config goes first, so that it never names a plugin that is gone.
  const changes = [...config.pendingSave(), ...removals];
  const notes = changes.length > 0 ? [RESTART[home.host]] : [];
  for (const command of handInstallRemovals(home))
    notes.push(`A recorder that was added by hand stays until you run: ${command}`);
  if (options.purgeData && existsSync(spoolDir))
    changes.push({ what: `delete the spool ${spoolDir} (${waiting} spans)`, make: () => purgeSpool(spoolDir) });
  else if (waiting > 0) notes.push(`${waiting} undelivered spans stay in ${spoolDir}. --purge-data deletes them.`);
  if (changes.length > 0) notes.push("Turns that reached the service stay there.");

  const dry_run = options.dryRun === true;
  return { home: home.folder, dry_run, changes: await makeChanges(changes, dry_run), notes };
}

async function disconnect(
  name: HostId | CodingAgentId | undefined,
  options: Options,
  keys: Keys,
): Promise<ChangeReport> {
  if (isCodingAgent(name)) return disconnectAgent(name, options, keys);
  const agents = name === undefined ? connectedAgents(options.home) : [];
  if (agents.length > 0 && (options.home !== undefined || !findHomes().some(isConnected)))
    throw new Refusal("invalid", `Say which to disconnect: ${agents.join(", ")}.`);
  return disconnectHost(name, options, keys);
}

export function disconnectCommand(cli: Cli): Command {
  return withOperatorOptions(new Command("disconnect"))
    .description("undo `connect`: remove Spanwheel's plugins or settings from a home, and revoke their keys")
    .addArgument(
      new Argument("[host]", "default: whichever of openclaw and dsh is connected, or openclaw if both are").choices([
        ...Object.keys(HOST_NAMES),
        ...CODING_AGENT_IDS,
      ]),
    )
    .option("--home <dir>", "the host's folder (default: the one that its variables select, or the only one there is)")
    .option("--purge-data", "also delete the spans that the recorder holds in that home")
    .option("--dry-run", "list the changes without making them")
    .action(async (host: HostId | CodingAgentId | undefined, options: Options) =>
      print(options, await withKeys(cli, options, (keys) => disconnect(host, options, keys)), describeChanges),
    );
}
