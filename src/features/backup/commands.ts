import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { print } from "../../lib/terminal/output.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import {
  assertHasStore,
  clickhouseOption,
  type DataOptions,
  databaseOption,
  dataOption,
  placeOf,
  withDataOptions,
} from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { deriveStale } from "../rules/index.ts";
import { backUp, moveToPostgres, restore } from "./backup.ts";

export const backupCommand = (): Command =>
  withDataOptions(new Command("backup"))
    .description("write all the data to one file, while the service runs")
    .argument("<file>", "a new file")
    .action(async (name: string, options: DataOptions) => {
      assertHasStore(options);
      const file = resolve(name);
      await backUp(options, file);
      const bytes = statSync(file).size;
      print(options, { file, bytes }, () => `Wrote ${file} (${(bytes / 2 ** 20).toFixed(1)} MiB).`);
    });

export const restoreCommand = (cli: Cli<TrajectoryStores>): Command =>
  withDataOptions(new Command("restore"))
    .description("fill a new data folder or an empty database from a backup")
    .argument("<file>", "a file that `backup` wrote")
    .action(async (file: string, options: DataOptions) => {
      await restore(resolve(file), options);
      const traces = await cli.store(options, deriveStale);
      const data = placeOf(options);
      print(options, { data, traces }, () => `Restored ${traces} traces and all other data to ${data}.`);
    });

export const migrateCommand = (cli: Cli<TrajectoryStores>): Command =>
  new Command("migrate")
    .description("copy a data folder into an empty PostgreSQL database")
    .addOption(dataOption())
    .addOption(databaseOption().makeOptionMandatory())
    .addOption(clickhouseOption())
    .option("--json", "print JSON")
    .action(async (options: DataOptions & { databaseUrl: string }) => {
      assertHasStore({ data: options.data });
      if (!options.databaseUrl) throw new Error("--database-url is empty");
      const rows = await moveToPostgres(options);
      const traces = await cli.store(options, deriveStale);
      const data = placeOf(options);
      print(options, { data, traces, rows }, () =>
        [
          `Copied ${traces} traces and all other data to ${data}.`,
          `Start the service with --database-url${options.clickhouseUrl ? " and --clickhouse-url" : ""}. ${options.data} is no longer needed, and still holds a copy.`,
        ].join("\n"),
      );
    });
