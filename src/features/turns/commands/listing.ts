// What every command shares that lists turns, or groups of them.
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import type { AnswerOf, Arguments, QueryOf } from "../../../api/client.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, printable } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { turnFilterOf, withTurnFilters } from "./filter-options.ts";

type ListRoute = `GET /v1/${"trajectories" | "stats/breakdown" | "conversations" | "findings" | "prompts"}`;

export interface ListOptions extends ApiOptions {
  limit: number;
  cursor?: string;
  csv?: boolean;
  sort?: string;
  order?: string;
}

export const withListOptions = (command: Command): Command =>
  withTurnFilters(withApiOptions(command))
    .option("--limit <number>", "how many", integerBetween(1, 1000), 20)
    .option("--cursor <cursor>", "continue an earlier listing")
    .addOption(new Option("--csv", "print all rows as CSV").conflicts("json"));

export const withSortOptions = (command: Command, sorts: readonly string[], usual: string): Command =>
  command
    .addOption(new Option("--sort <figure>", "what decides the order").choices(sorts).default(usual))
    .addOption(new Option("--order <order>", "whether the largest come first").choices(["desc", "asc"]));

export const behindText = ({ search_behind: count }: { search_behind?: number }): string =>
  count ? `\nSearch is behind: it lacks some text of ${count} trace${count === 1 ? "" : "s"}.` : "";

async function printCsv(response: Response): Promise<void> {
  if (process.stdout.isTTY) process.stdout.write(printable(await response.text()));
  else await pipeline(response.body ?? [], process.stdout, { end: false });
}

/** `noun` names the items, in the plural. */
export function printList<Route extends ListRoute>(
  cli: Cli,
  options: ListOptions,
  list: { route: Route; noun: string; query?: QueryOf<Route>; describe(items: AnswerOf<Route>["items"]): string },
): Promise<void> {
  const { limit, cursor, sort, order, csv } = options;
  const query = {
    ...turnFilterOf(options),
    limit,
    cursor,
    sort,
    order,
    format: csv ? "csv" : undefined,
    ...list.query,
  };
  const input = [{ query }] as Arguments<Route>;
  return cli.api(options, async (api) => {
    if (csv) return printCsv(await api.send(list.route, ...input));
    print(options, await api.call(list.route, ...input), (page) => {
      const more = page.next_cursor ? `\nMore ${list.noun}: --cursor ${page.next_cursor}  (${page.total} in all)` : "";
      return (page.items.length > 0 ? list.describe(page.items) + more : `No ${list.noun}.`) + behindText(page);
    });
  });
}
