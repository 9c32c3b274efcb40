// The options by which every command is told where the data is.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { baseUrl } from "../lib/terminal/arguments.ts";
import { AGENT_NAME_RULE, isAgentName } from "../model/names.ts";
import { PROJECT_NAME, PROJECT_NAME_RULE } from "../model/projects.ts";
import type { StoreLocation } from "../storage/open.ts";
import { databaseFile } from "../storage/sqlite/engine.ts";

export interface DataOptions extends StoreLocation {
  /** Left out for `default`, or for the project of the key. */
  project?: string;
  json?: boolean;
}

/** A flag that the environment can set too, under its own name: `--grpc-port` is SPANWHEEL_GRPC_PORT. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`SPANWHEEL_${option.name().replaceAll("-", "_").toUpperCase()}`);
}

export const dataOption = (): Option =>
  setting("--data <dir>", "the data folder")
    .default(join(homedir(), ".spanwheel"), "~/.spanwheel")
    .argParser((folder) => resolve(folder));

export const databaseOption = (): Option =>
  setting("--database-url <url>", "keep the data in this PostgreSQL database");

export const clickhouseOption = (): Option =>
  setting("--clickhouse-url <url>", "with --database-url: keep spans and turns in this ClickHouse database");

/** A typed `--data` wins over addresses in the environment. */
function chooseOneStore(command: Command): void {
  const isTyped = (name: string): boolean => command.getOptionValueSource(name) === "cli";
  if (isTyped("data") && isTyped("databaseUrl")) throw new Error("pass --data or --database-url, not both");
  for (const name of ["databaseUrl", "clickhouseUrl"])
    if (isTyped("data") && !isTyped(name)) command.setOptionValue(name, undefined);
  const { databaseUrl, clickhouseUrl, url } = command.opts<ApiOptions>();
  if (clickhouseUrl && !databaseUrl && !url) throw new Error("--clickhouse-url needs --database-url");
}

function projectName(text: string): string {
  if (text !== "" && !PROJECT_NAME.test(text)) throw new InvalidArgumentError(`Give ${PROJECT_NAME_RULE}.`);
  return text;
}

export const withDataOptions = (command: Command): Command =>
  withStoreOptions(command).addOption(
    setting("--project <name>", "the project (default: that of the key, or else `default`)").argParser(projectName),
  );

export const withStoreOptions = (command: Command): Command =>
  command
    .addOption(dataOption())
    .addOption(databaseOption())
    .addOption(clickhouseOption())
    .option("--json", "print JSON")
    .hook("preAction", chooseOneStore);

/** A password may stand before the host or in the query. One with a bare `/`, `?` or `#` is read as other parts. */
function withoutPassword(address: string): string | undefined {
  const url = URL.parse(address);
  if (!url || url.hash || url.pathname.includes("@") || /^[^=]*@/.test(url.search)) return undefined;
  return `${url.protocol}//${url.host}${url.pathname}`;
}

/** Where the data is, fit to print. */
export function placeOf({ data, databaseUrl, clickhouseUrl }: StoreLocation): string {
  if (!databaseUrl) return data;
  const postgres = withoutPassword(databaseUrl) ?? "PostgreSQL";
  return clickhouseUrl ? `${postgres} and ${withoutPassword(clickhouseUrl) ?? "ClickHouse"}` : postgres;
}

export const hasStore = ({ data, databaseUrl }: StoreLocation): boolean =>
  Boolean(databaseUrl) || existsSync(databaseFile(data));

export function assertHasStore(location: StoreLocation): void {
  if (!hasStore(location))
    throw new Error(`there is no data in ${location.data}; start \`spanwheel serve\` or pass --data`);
}

export interface ApiOptions extends DataOptions {
  url?: string;
  key?: string;
  operator?: string;
  passwordStdin?: boolean;
  /** Where a command has read it already. It is never a flag. */
  password?: string;
}

const withUrlOptions = (command: Command): Command =>
  command
    .option("--url <url>", "a running service, instead of the data folder", baseUrl)
    .addOption(setting("--key <key>", "with --url: a key of that service"));

const withSignInOptions = (command: Command): Command =>
  command
    .option("--operator <name>", "who signs in")
    .option("--password-stdin", "read the password from standard input");

export const withApiOptions = (command: Command): Command => withUrlOptions(withDataOptions(command));

/** For a command that only an operator may run, at least against a running service. */
export const withOperatorOptions = (command: Command): Command => withSignInOptions(withApiOptions(command));

/** The same for one that concerns the whole service, and so takes no project. */
export const withOwnerOptions = (command: Command): Command =>
  withSignInOptions(withUrlOptions(withStoreOptions(command)));

export function agentName(text: string): string {
  if (!isAgentName(text)) throw new InvalidArgumentError(`Give ${AGENT_NAME_RULE}.`);
  return text;
}
