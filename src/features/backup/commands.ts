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
import type { ProjectStores } from "../projects/index.ts";
import { deriveStale } from "../rules/index.ts";
import { backUp } from "./backup.ts";
import { moveToPostgres } from "./move.ts";
import { type RestoreOptions, restore } from "./restore.ts";

export type Needs = TrajectoryStores & ProjectStores;

/** Nothing for a service that has only `default`. */
const ofProjects = ({ project }: DataOptions, names: string[]): string =>
  project ? ` of the project ${project} alone` : names.length > 1 ? ` of all ${names.length} projects` : "";

async function deriveAll(cli: Cli<Needs>, options: DataOptions, names: string[]): Promise<number> {
  let traces = 0;
  for (const project of names) traces += await cli.store({ ...options, project }, deriveStale);
  return traces;
}

export const backupCommand = (): Command =>
  withDataOptions(new Command("backup"))
    .description("write all the data to one file, while the service runs; with --project, that project alone")
    .argument("<file>", "a new file")
    .action(async (name: string, options: DataOptions) => {
      assertHasStore(options);
      const file = resolve(name);
      const projects = await backUp(options, file);
      const bytes = statSync(file).size;
      print(
        options,
        { file, bytes, projects },
        () => `Wrote ${file} (${(bytes / 2 ** 20).toFixed(1)} MiB${ofProjects(options, projects)}).`,
      );
    });

export const restoreCommand = (cli: Cli<Needs>): Command =>
  withDataOptions(new Command("restore"))
    .description("fill a new data folder or an empty database from a backup; with --project, add that project to any")
    .argument("<file>", "a file that `backup` wrote")
    .option("--from <project>", "with --project: which of the backup's projects to restore under that name")
    .action(async (file: string, options: RestoreOptions) => {
      const projects = await restore(resolve(file), options);
      const traces = await deriveAll(cli, options, projects);
      const data = placeOf(options);
      print(
        options,
        { data, traces, projects },
        () => `Restored ${traces} traces and all other data${ofProjects(options, projects)} to ${data}.`,
      );
    });

export const migrateCommand = (cli: Cli<Needs>): Command =>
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
      const projects = (await cli.store(options, (store) => store.projects.list())).map(({ name }) => name);
      const traces = await deriveAll(cli, options, projects);
      const data = placeOf(options);
      print(options, { data, traces, rows }, () =>
        [
          `Copied ${traces} traces and all other data${ofProjects(options, projects)} to ${data}.`,
          `Start the service with --database-url${options.clickhouseUrl ? " and --clickhouse-url" : ""}. ${options.data} is no longer needed, and still holds a copy.`,
        ].join("\n"),
      );
    });
