import { Command } from "commander";
import { type Comparison, type Measure, SORTS } from "../../../api/slices.ts";
import { DIMENSIONS } from "../../../api/turn-filter.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { formatCost } from "../../../lib/money.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import {
  behindText,
  type ListOptions,
  printList,
  turnFilterOf,
  withListOptions,
  withSortOptions,
  withTurnFilters,
} from "../../turns/index.ts";
import { FIGURE_HEADERS, figureCells, intervalText, shareText } from "./figures-text.ts";

const GROUPINGS = `attr.KEY, or one of ${DIMENSIONS.join(", ")}`;
const NONE = "(none)";

const MEASURES: Record<Measure, [name: string, format: (value: number) => string]> = {
  failure_rate: ["failed turns", shareText],
  tool_failure_rate: ["failed tool calls", shareText],
  finding_rate: ["turns with findings", shareText],
  mean_reward: ["reward", (reward) => reward.toFixed(2)],
  cost_per_turn: ["cost of a turn", formatCost],
  mean_ms: ["length of a turn", formatDuration],
};

const printBreakdown = (cli: Cli, by: string, options: ListOptions, noun = "groups"): Promise<void> =>
  printList(cli, options, {
    route: "GET /v1/stats/breakdown",
    noun,
    query: { by },
    describe: (items) =>
      table(
        [by.toUpperCase(), ...FIGURE_HEADERS],
        items.map((item) => [
          [item.key ?? NONE, item.title && truncate(item.title, 60)].join(" "),
          ...figureCells(item),
        ]),
      ),
  });

export const breakdownCommand = (cli: Cli): Command =>
  withSortOptions(withListOptions(new Command("breakdown")), SORTS, "turns")
    .description("show outcomes, cost, reward and latency for each group of turns")
    .argument("<by>", GROUPINGS)
    .action((by: string, options: ListOptions) => printBreakdown(cli, by, options));

export const usersCommand = (cli: Cli): Command =>
  withSortOptions(withListOptions(new Command("users")), SORTS, "cost_usd")
    .description("list users, the costliest first; `conversations list --user` shows what happened to one")
    .action((options: ListOptions) => printBreakdown(cli, "user_id", options, "users"));

function describeComparison(comparison: Comparison, names: string[]): string {
  const rows = comparison.items.map(({ measure, a, b, difference }) => {
    const [name, format] = MEASURES[measure];
    return [name, ...[a, b, difference].map((interval) => intervalText(interval, format)), difference.verdict];
  });
  const header = ["", ...names.map((name) => truncate(name, 30)), "DIFFERENCE", "THE SECOND IS"];
  return `${table(header, rows)}\nIn brackets: 95% intervals.${behindText(comparison)}`;
}

export const compareCommand = (cli: Cli): Command =>
  withTurnFilters(withApiOptions(new Command("compare")))
    .description("put two groups of a breakdown side by side, with intervals")
    .argument("<by>", GROUPINGS)
    .argument("<a>", 'the key of one group, or "" for the turns without one')
    .argument("<b>", "that of the other")
    .action(async (by: string, a: string, b: string, options: ApiOptions) => {
      const query = { ...turnFilterOf(options), by, a, b };
      const comparison = await cli.api(options, (api) => api.call("GET /v1/stats/compare", { query }));
      print(options, comparison, () => describeComparison(comparison, [a || NONE, b || NONE]));
    });
