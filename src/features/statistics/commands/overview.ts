import { Command } from "commander";
import type { Overview, Period } from "../../../api/statistics.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { type Cell, print, table } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { behindText, turnFilterOf, withTurnFilters } from "../../turns/index.ts";
import { costText, minuteText } from "./figures-text.ts";

const turnsIn = ({ turns: { ok, failed, unknown } }: Period): number => ok + failed + unknown;

function rowOf(name: string, period: Period): Cell[] {
  const { turns, tool_calls, usage, latency_ms } = period;
  const p95 = latency_ms && formatDuration(latency_ms.p95);
  return [
    name,
    turnsIn(period),
    turns.failed,
    tool_calls.failed,
    usage.input_tokens,
    usage.output_tokens,
    costText(period),
    p95,
  ];
}

function describeOverview(overview: Overview): string {
  const rows = overview.periods.filter(turnsIn).map((period) => rowOf(minuteText(period.from), period));
  const header = ["FROM", "TURNS", "FAILED", "FAILED CALLS", "TOKENS IN", "TOKENS OUT", "COST", "P95"];
  return (rows.length > 0 ? table(header, [...rows, rowOf("in all", overview)]) : "No turns.") + behindText(overview);
}

export const overviewCommand = (cli: Cli): Command =>
  withTurnFilters(withApiOptions(new Command("overview")))
    .description("show turns, failures, tokens and cost over time")
    .action(async (options: ApiOptions) => {
      const query = turnFilterOf(options);
      print(options, await cli.api(options, (api) => api.call("GET /v1/stats/overview", { query })), describeOverview);
    });
