import { Command, Option } from "commander";
import type { Client } from "../../api/client.ts";
import type { Days, Usage, UsageOfProject, Used } from "../../api/usage.ts";
import { print, table } from "../../lib/terminal/output.ts";
import { MEASURES } from "../../model/usage.ts";
import { type ApiOptions, withOperatorOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { AMOUNTS } from "./days.ts";

type Options = ApiOptions & Days & { csv?: boolean; allProjects?: boolean };

const HEADER = AMOUNTS.map((name) => name.replace("_", " ").toUpperCase());
const cellsOf = (used: Used): number[] => AMOUNTS.map((name) => used[name]);

function describeUsage(usage: Usage): string {
  const { days, quota, reached } = usage;
  const rows = [...days.map((day) => [day.day, ...cellsOf(day)]), ["Total", ...cellsOf(usage)]];
  if (MEASURES.some((name) => quota[name] !== null))
    rows.push(["Daily quota", ...MEASURES.map((name) => quota[name] ?? "none"), ""]);
  const used = days.length > 0 ? table(["DAY (UTC)", ...HEADER], rows) : "Nothing was used on these days.";
  return [used, ...reached.map(({ message }) => `Warning: ${message}`)].join("\n");
}

const describeProjects = ({ items }: { items: UsageOfProject[] }): string =>
  table(
    ["PROJECT", ...HEADER],
    items.map((item) => [item.project, ...cellsOf(item)]),
  );

async function show(api: Client, options: Options): Promise<void> {
  const { from, to, csv, allProjects } = options;
  const query = { from, to };
  if (csv) {
    const answer = await api.send(allProjects ? "GET /v1/usage/projects" : "GET /v1/usage", {
      query: { ...query, format: "csv" },
    });
    process.stdout.write(await answer.text());
  } else if (allProjects) print(options, await api.call("GET /v1/usage/projects", { query }), describeProjects);
  else print(options, await api.call("GET /v1/usage", { query }), describeUsage);
}

export const usageCommand = (cli: Cli): Command =>
  withOperatorOptions(new Command("usage"))
    .description("show the spans, bytes, rollouts and model tokens of each day")
    .option("--from <day>", "the first day, such as 2027-01-01")
    .option("--to <day>", "the last day")
    .option("--all-projects", "of every project; with --url, as an owner")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action((options: Options) => {
      const use = (api: Client): Promise<void> => show(api, options);
      return options.allProjects && options.url ? cli.asOperator(options, use) : cli.api(options, use);
    });
