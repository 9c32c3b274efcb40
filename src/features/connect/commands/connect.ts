import { Command, Option } from "commander";
import { Refusal } from "../../../lib/errors.ts";
import { asText } from "../../../lib/json.ts";
import { baseUrl } from "../../../lib/terminal/arguments.ts";
import { ask } from "../../../lib/terminal/ask.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { type ApiOptions, agentName, withDataOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { type ChangeReport, describeChanges, makeChanges } from "../openclaw/changes.ts";
import { HostConfig } from "../openclaw/config.ts";
import { connectionNotes } from "../openclaw/connect-notes.ts";
import { type Connection, type Plan, planPlugin } from "../openclaw/connection.ts";
import { defaultAgentName, findHomes, type Home, homeOption, theOnlyHome } from "../openclaw/home.ts";
import { type Keys, withKeys } from "../openclaw/plugin-keys.ts";
import { APPLY, type Choices, MEMORY, PLUGINS, type Plugin, RECORDER, ROLLOUT } from "../openclaw/plugins.ts";
import { EXPORTER, exporterSettings, planExporter } from "../openclaw/zero-code.ts";

interface Options extends ApiOptions, Partial<Choices>, Pick<Connection, "newKey" | "zeroCode"> {
  home?: string;
  offline?: boolean;
  apply?: boolean;
  rollout?: boolean;
  memory?: boolean;
  dryRun?: boolean;
}

interface Connected extends ChangeReport, Pick<Choices, "agent" | "content"> {
  /** Null in zero-code mode: OpenClaw's exporter has no such setting. */
  environment: string | null;
  url: string | null;
  plugins: string[];
}

const CONTENT_QUESTION =
  "Record messages, tool arguments and results too, with secrets masked?\n" +
  "Outcomes are recorded either way, but tasks and exports need this content. [y/N] ";

const serviceUrl = (text: string): string => baseUrl(text).replace(/\/v1\/traces$/, "");

const askAboutContent = async (): Promise<boolean> =>
  process.stdin.isTTY === true && /^\s*y/i.test(await ask(CONTENT_QUESTION, "--content or --no-content"));

/** A flag wins, then what an earlier `connect` set, then the default. */
async function choose(options: Options, home: Home, config: HostConfig): Promise<Omit<Connection, "keys">> {
  const before = options.zeroCode ? exporterSettings(home, config) : config.settings(RECORDER.id);
  const choices = {
    agent: options.agent ?? asText(before.agent) ?? defaultAgentName(home),
    environment: options.environment ?? asText(before.environment) ?? (options.rollout ? "training" : "production"),
    content: options.content ?? (typeof before.content === "boolean" ? before.content : await askAboutContent()),
  };
  const usual = before.agent ? undefined : `http://127.0.0.1:${process.env.SPANWHEEL_PORT ?? 4318}`;
  const url = options.offline ? undefined : (options.url ?? asText(before.endpoint) ?? usual);
  if (url === undefined && options.key !== undefined) throw new Error("--key needs --url");
  return { ...options, home, config, choices: { ...choices, singleUser: options.singleUser }, url };
}

/** An install either takes releases or runs tasks. */
function refuseMixedInstall(config: HostConfig, asked: Plugin[]): void {
  const pair = [APPLY, ROLLOUT];
  if (!pair.some((one) => asked.includes(one)) || !pair.every((one) => asked.includes(one) || config.isOn(one.id)))
    return;
  throw new Refusal(
    "conflict",
    `${APPLY.id} is for production and ${ROLLOUT.id} for training, so ${config.path} cannot have both. ` +
      "Give each an OpenClaw home of its own, with --home.",
  );
}

async function connect(options: Options, keys: Keys): Promise<Connected> {
  const home = theOnlyHome(findHomes(options.home));
  const config = new HostConfig(home);
  const connection = { ...(await choose(options, home, config)), keys };
  const asked = PLUGINS.filter(({ flag }) => !flag || options[flag.name]);
  refuseMixedInstall(config, asked);
  // Those connected earlier follow a new name, address or version.
  const plugins = options.zeroCode ? [] : PLUGINS.filter((plugin) => asked.includes(plugin) || config.entry(plugin.id));
  if (options.singleUser !== undefined && !plugins.includes(MEMORY))
    throw new Refusal("invalid", "--single-user and --no-single-user are for the memory plugin. Add --memory.");
  const plans: Plan[] = options.zeroCode ? [await planExporter(connection)] : [];
  for (const plugin of plugins) plans.push(await planPlugin(connection, plugin, asked.includes(plugin)));

  const { agent, environment, content } = connection.choices;
  const dry_run = options.dryRun === true;
  const changes = await makeChanges(
    [
      ...plans.flatMap(({ beforeSaving }) => beforeSaving),
      ...config.pendingSave(),
      ...plans.flatMap(({ afterSaving }) => afterSaving),
    ],
    dry_run,
  );
  return {
    home: home.folder,
    agent,
    environment: options.zeroCode ? null : environment,
    content,
    url: connection.url ?? null,
    plugins: options.zeroCode ? [EXPORTER.id] : plugins.map(({ id }) => id),
    dry_run,
    changes,
    notes: await connectionNotes(connection, dry_run),
  };
}

function describe(result: Connected): string {
  const { agent, environment, content, url, dry_run, changes } = result;
  const next = [
    "Next:",
    "  1. If OpenClaw's gateway is running:  openclaw gateway restart",
    "  2. Send the agent a message.",
    `  3. See the turn:  ${ownCommand(url ? "trajectories list" : "report")}`,
  ];
  return [
    oneLine(
      `Agent ${agent} (${environment ?? "zero-code"}), content ${content ? "on" : "off"}, ${url ? `sent to ${url}` : "offline"}`,
    ),
    describeChanges(result),
    ...(dry_run || changes.length === 0 ? [] : [next.join("\n")]),
  ].join("\n\n");
}

export function connectCommand(cli: Cli): Command {
  const command = new Command("connect").description("start recording an agent");
  const openclaw = withDataOptions(command.command("openclaw"))
    .description("install and configure the recorder in an OpenClaw home")
    .addOption(homeOption())
    .option("--agent <name>", "this install's name in Spanwheel (default: its profile, or main)", agentName)
    .option("--environment <name>", "such as staging (default: production, or training with --rollout)", agentName)
    .option("--content", "record messages, arguments and results, which tasks and exports need")
    .option("--no-content", "record outcomes only (the default when there is no terminal to ask on)")
    .option("--url <url>", "the service, or any OTLP/HTTP endpoint (default: http://127.0.0.1:4318)", serviceUrl)
    .option("--key <key>", "a key of that service (default: on loopback, a new one from the data folder)")
    .addOption(new Option("--operator <name>", "sign in to --url, and make the keys there").conflicts("key"))
    .option("--password-stdin", "with --operator: read the password from standard input")
    .addOption(new Option("--new-key", "replace the keys with new ones").conflicts("key"))
    .addOption(new Option("--offline", "send nothing; `report` reads the spool").conflicts(["url", "key", "newKey"]))
    .addOption(
      new Option("--zero-code", "install nothing; configure OpenClaw's own diagnostics-otel exporter").conflicts([
        "offline",
        "environment",
        ...PLUGINS.flatMap(({ flag }) => flag?.name ?? []),
      ]),
    )
    .option("--dry-run", "list the changes without making them");
  for (const { flag } of PLUGINS) if (flag) openclaw.option(`--${flag.name}`, flag.description);
  openclaw
    .option("--single-user", "with --memory: one person uses this install, so every turn shares their memories")
    .option("--no-single-user", "keep memories by channel and sender (the default)");
  openclaw.action(async (options: Options) => {
    if (options.operator && !options.url) throw new Error("--operator needs --url");
    // Alone, --url only says where the plugins send to, which may be any collector.
    const keysFrom = { ...options, url: options.operator && options.url };
    print(options, await withKeys(cli, keysFrom, (keys) => connect(options, keys)), describe);
  });
  return command;
}
