import { Command, Option } from "commander";
import type { AnswerOf } from "../../../api/client.ts";
import type { OutcomeCounts } from "../../../api/turns.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, printable, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { OUTCOMES } from "../../../model/outcome.ts";
import { traceIdOf } from "../../../model/turn-id.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { turnFilterOf, withTurnFilters } from "./filter-options.ts";
import { addShow } from "./show.ts";

const describeCalls = (counts: OutcomeCounts): string =>
  OUTCOMES.flatMap((outcome) => (counts[outcome] ? `${counts[outcome]} ${outcome}` : [])).join(", ");

function describeList({ items, next_cursor }: AnswerOf<"GET /v1/trajectories">): string {
  if (items.length === 0) return "No turns.";
  const rows = items.map((turn) => [
    turn.id,
    turn.started_at.replace(/\.\d+Z$/, "Z"),
    turn.agent,
    turn.complete ? turn.outcome : `${turn.outcome} (incomplete)`,
    describeCalls(turn.tool_outcomes) || null,
    turn.reward?.toFixed(2),
    formatDuration(turn.duration_ms),
    turn.derivation_error
      ? `not derived: ${truncate(turn.derivation_error, 80)}`
      : turn.input && truncate(turn.input, 40),
  ]);
  const more = next_cursor ? `\nMore turns: --cursor ${next_cursor}` : "";
  return table(["ID", "STARTED", "AGENT", "OUTCOME", "TOOL CALLS", "REWARD", "TOOK", "INPUT"], rows) + more;
}

function describeSearch(page: AnswerOf<"GET /v1/trajectories">): string {
  const behind = `\nSearch is behind: it lacks some text of ${page.search_behind} trace${page.search_behind === 1 ? "" : "s"}.`;
  return describeList(page) + (page.search_behind ? behind : "");
}

export function trajectoriesCommand(cli: Cli): Command {
  const command = new Command("trajectories").description("look at recorded turns");

  withTurnFilters(withApiOptions(command.command("list")))
    .description("list turns, newest first")
    .addOption(new Option("--order <order>", "which come first").choices(["newest", "oldest"]))
    .option("--limit <number>", "how many", integerBetween(1, 1000), 20)
    .option("--cursor <cursor>", "continue an earlier listing")
    .action(async (options: ApiOptions & { order?: string; limit: number; cursor?: string }) => {
      const query = { ...turnFilterOf(options), order: options.order, limit: options.limit, cursor: options.cursor };
      print(options, await cli.api(options, (api) => api.call("GET /v1/trajectories", { query })), describeSearch);
    });

  addShow(command, cli);

  withApiOptions(command.command("spans"))
    .description("print the stored spans of a turn's trace as OTLP/JSON")
    .argument("<id>", "of the turn or the trace")
    .action(async (id: string, options: ApiOptions) => {
      const params = { trace_id: traceIdOf(id) ?? id };
      const trace = await cli.api(options, (api) => api.call("GET /v1/traces/:trace_id", { params }));
      print(options, trace, () => printable(JSON.stringify(trace, null, 2)));
    });

  return command;
}
