// The flags that `connect` has for every host, and what follows from them.
import { type Command, Option } from "commander";
import { asText, type JsonObject } from "../../../lib/json.ts";
import { baseUrl } from "../../../lib/terminal/arguments.ts";
import { ask } from "../../../lib/terminal/ask.ts";
import { projectPrefix, splitProjectUrl } from "../../../model/projects.ts";
import { type ApiOptions, agentName, withDataOptions } from "../../command-options.ts";
import type { Connection, PluginFlags } from "../connection.ts";
import { HOST_NAMES, type HostId, homeOption } from "../home.ts";
import { type Choices, PLUGINS } from "../plugins.ts";

export interface ConnectOptions
  extends ApiOptions,
    Partial<Choices>,
    PluginFlags,
    Pick<Connection, "newKey" | "dryRun"> {
  home?: string;
  offline?: boolean;
}

const CONTENT_QUESTION =
  "Record messages, tool arguments and results too, with secrets masked?\n" +
  "Outcomes are recorded either way, but tasks and exports need this content. [y/N] ";

const serviceUrl = (text: string): string => baseUrl(text).replace(/\/v1\/traces$/, "");

const askAboutContent = async (): Promise<boolean> =>
  process.stdin.isTTY === true && /^\s*y/i.test(await ask(CONTENT_QUESTION, "--content or --no-content"));

/** The address names the project too, so that a missing key or another project's is refused, and no span goes astray. */
function inProject(address: string, { project, key }: ConnectOptions): string {
  const { service, project: named } = splitProjectUrl(address);
  if (project) return service + projectPrefix(project);
  if (named && key === undefined)
    throw new Error(`this sends to the project ${named}; pass --project ${named}, or name another to move it`);
  return address;
}

/** A flag wins, then what an earlier `connect` set, then the default. */
export async function choose(
  options: ConnectOptions,
  before: JsonObject,
  usualAgent: string,
): Promise<Pick<Connection, "choices" | "url">> {
  const choices = {
    agent: options.agent ?? asText(before.agent) ?? usualAgent,
    environment: options.environment ?? asText(before.environment) ?? (options.rollout ? "training" : "production"),
    content: options.content ?? (typeof before.content === "boolean" ? before.content : await askAboutContent()),
  };
  const usual = before.agent ? undefined : `http://127.0.0.1:${process.env.SPANWHEEL_PORT ?? 4318}`;
  const address = options.offline ? undefined : (options.url ?? asText(before.endpoint) ?? usual);
  const url = address && inProject(address, options);
  if (url === undefined && options.key !== undefined) throw new Error("--key needs --url");
  return { choices: { ...choices, singleUser: options.singleUser }, url };
}

export const withDeliveryOptions = (command: Command, usualAgent: string): Command =>
  withDataOptions(command)
    .option("--agent <name>", `this install's name in Spanwheel (default: ${usualAgent})`, agentName)
    .option("--content", "record messages, arguments and results, which tasks and exports need")
    .option("--no-content", "record outcomes only (the default when there is no terminal to ask on)")
    .option("--url <url>", "the service, or any OTLP/HTTP endpoint (default: http://127.0.0.1:4318)", serviceUrl)
    .option("--key <key>", "a key of that service (default: on loopback, a new one from the data folder)")
    .addOption(new Option("--operator <name>", "sign in to --url, and make the keys there").conflicts("key"))
    .option("--password-stdin", "with --operator: read the password from standard input")
    .addOption(new Option("--new-key", "replace the keys with new ones").conflicts("key"))
    .option("--dry-run", "list the changes without making them");

export function hostCommand(parent: Command, host: HostId, usualAgent: string): Command {
  const command = withDeliveryOptions(parent.command(host).addOption(homeOption(host)), usualAgent)
    .description(`install and configure the recorder in a home of ${HOST_NAMES[host]}`)
    .option("--environment <name>", "such as staging (default: production, or training with --rollout)", agentName)
    .addOption(new Option("--offline", "send nothing; `report` reads the spool").conflicts(["url", "key", "newKey"]));
  for (const { flag } of PLUGINS[host]) if (flag) command.option(`--${flag.name}`, flag.description);
  return command;
}
