import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { databaseFile } from "../store/sqlite/engine.ts";
import { openStore, type Store, type StoreLocation } from "../store/store.ts";

export interface DataOptions extends StoreLocation {
  json?: boolean;
}

export const dataOption = (): Option =>
  new Option("--data <dir>", "the data folder")
    .env("SPANWHEEL_DATA")
    .default(join(homedir(), ".spanwheel"), "~/.spanwheel")
    .argParser((folder) => resolve(folder));

export const databaseOption = (): Option =>
  new Option("--database-url <url>", "keep the data in this PostgreSQL database").env("SPANWHEEL_DATABASE_URL");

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

/** Opens the store, creating it if need be. A running service may have it open too. */
export async function withStore<T>(options: DataOptions, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(options);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** For commands that only look: a mistyped folder is an error, not a new and empty store. */
export function withExistingStore<T>(options: DataOptions, use: (store: Store) => Promise<T>): Promise<T> {
  assertHasStore(options);
  return withStore(options, use);
}
