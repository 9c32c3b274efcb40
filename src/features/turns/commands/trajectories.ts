import { Command, Option } from "commander";
import type { OutcomeCounts, TurnListItem } from "../../../api/turns.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { formatCost } from "../../../lib/money.ts";
import { print, printable, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { OUTCOMES } from "../../../model/outcome.ts";
import { traceIdOf } from "../../../model/turn-id.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { type ListOptions, printList, withListOptions } from "./listing.ts";
import { addShow } from "./show.ts";

const describeCalls = (counts: OutcomeCounts): string =>
  OUTCOMES.flatMap((outcome) => (counts[outcome] ? `${counts[outcome]} ${outcome}` : [])).join(", ");

function describeList(items: TurnListItem[]): string {
  const rows = items.map((turn) => [
    turn.id,
    turn.started_at.replace(/\.\d+Z$/, "Z"),
    turn.agent,
    turn.complete ? turn.outcome : `${turn.outcome} (incomplete)`,
    describeCalls(turn.tool_outcomes) || null,
    turn.reward?.toFixed(2),
    formatDuration(turn.duration_ms),
    turn.cost_usd === null ? null : formatCost(turn.cost_usd),
    turn.derivation_error
      ? `not derived: ${truncate(turn.derivation_error, 80)}`
      : turn.input && truncate(turn.input, 40),
  ]);
  return table(["ID", "STARTED", "AGENT", "OUTCOME", "TOOL CALLS", "REWARD", "TOOK", "COST", "INPUT"], rows);
}

export function trajectoriesCommand(cli: Cli): Command {
  const command = new Command("trajectories").description("look at recorded turns");

  withListOptions(command.command("list"))
    .description("list turns, newest first")
    .addOption(new Option("--order <order>", "which come first").choices(["newest", "oldest"]))
    .action((options: ListOptions) =>
      printList(cli, options, { route: "GET /v1/trajectories", noun: "turns", describe: describeList }),
    );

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
