// The options by which every command is told where the data is.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { baseUrl } from "../lib/terminal/arguments.ts";
import { AGENT_NAME_RULE, isAgentName } from "../model/names.ts";
import type { StoreLocation } from "../storage/open.ts";
import { databaseFile } from "../storage/sqlite/engine.ts";

export interface DataOptions extends StoreLocation {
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

/** A typed `--data` wins over an address in the environment. */
function chooseOneStore(command: Command): void {
  if (command.getOptionValueSource("data") !== "cli") return;
  if (command.getOptionValueSource("databaseUrl") === "cli") throw new Error("pass --data or --database-url, not both");
  command.setOptionValue("databaseUrl", undefined);
}

export const withDataOptions = (command: Command): Command =>
  command
    .addOption(dataOption())
    .addOption(databaseOption())
    .option("--json", "print JSON")
    .hook("preAction", chooseOneStore);

/** Where the data is, fit to print: a password may stand before the host or in the query. */
export function placeOf({ data, databaseUrl }: StoreLocation): string {
  if (!databaseUrl) return data;
  const url = URL.parse(databaseUrl);
  return url ? `${url.protocol}//${url.host}${url.pathname}` : "PostgreSQL";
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

export const withApiOptions = (command: Command): Command =>
  withDataOptions(command)
    .option("--url <url>", "a running service, instead of the data folder", baseUrl)
    .addOption(setting("--key <key>", "with --url: a key of that service"));

/** For a command that only an operator may run, at least against a running service. */
export const withOperatorOptions = (command: Command): Command =>
  withApiOptions(command)
    .option("--operator <name>", "who signs in")
    .option("--password-stdin", "read the password from standard input");

export function agentName(text: string): string {
  if (!isAgentName(text)) throw new InvalidArgumentError(`Give ${AGENT_NAME_RULE}.`);
  return text;
}
