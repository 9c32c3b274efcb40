import { Command, Option } from "commander";
import type { Days, Usage, Used } from "../../api/usage.ts";
import { print, table } from "../../lib/terminal/output.ts";
import { MEASURES } from "../../model/usage.ts";
import { type ApiOptions, withApiOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { AMOUNTS } from "./days.ts";

type Options = ApiOptions & Days & { csv?: boolean };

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

export const usageCommand = (cli: Cli): Command =>
  withApiOptions(new Command("usage"))
    .description("show the spans, bytes, rollouts and model tokens of each day")
    .option("--from <day>", "the first day, such as 2027-01-01")
    .option("--to <day>", "the last day")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action(({ from, to, csv, ...options }: Options) =>
      cli.api(options, async (api) => {
        if (!csv) return print(options, await api.call("GET /v1/usage", { query: { from, to } }), describeUsage);
        process.stdout.write(await (await api.send("GET /v1/usage", { query: { from, to, format: "csv" } })).text());
      }),
    );
