import { Command } from "commander";
import type { Finding, FindingDetail, SinceRelease } from "../../api/findings.ts";
import { factLines, oneLine, print, table } from "../../lib/terminal/output.ts";
import { ownCommand } from "../../lib/terminal/own-command.ts";
import { truncate } from "../../lib/text.ts";
import { type ApiOptions, withApiOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { costText, intervalText, minuteText, shareText } from "../statistics/index.ts";
import { type ListOptions, printList, turnFilterOf, withListOptions, withTurnFilters } from "../turns/index.ts";

const BARS = "▁▂▃▄▅▆▇█";
const TREND_WIDTH = 16;
const VERDICTS = { lower: "It fell", higher: "It rose", unclear: "It is not clear yet whether it fell" };

function trendText({ trend }: Finding): string {
  const width = Math.ceil(trend.length / TREND_WIDTH);
  const parts = [...Map.groupBy(trend, (_, at) => Math.floor(at / width)).values()];
  const means = parts.map((part) => part.reduce((sum, turns) => sum + turns) / part.length);
  return means.map((mean) => BARS[Math.ceil((mean / Math.max(...means)) * (BARS.length - 1))]).join("");
}

const wastedText = ({ wasted_cost_usd, unpriced_turns }: Finding): string =>
  costText({ cost_usd: wasted_cost_usd, unpriced_turns });

function describeList(items: Finding[]): string {
  const rows = items.map((one) => [
    one.id,
    one.agent,
    one.turns,
    one.conversations,
    wastedText(one),
    trendText(one),
    truncate(one.title, 80),
  ]);
  return table(["ID", "AGENT", "TURNS", "CONVERSATIONS", "WASTED", "TREND", "FINDING"], rows);
}

function releaseText({ release_id, a, b, difference }: SinceRelease): string {
  const [before, since] = [a, b].map((share) => intervalText(share, shareText) ?? "no turns");
  return `${VERDICTS[difference.verdict]} under ${release_id}: ${before} before, ${since} since.`;
}

function describeFinding(finding: FindingDetail): string {
  const { id, agent, turns, conversations, first_at, last_at, since_release } = finding;
  const facts = factLines([
    ["agent", agent],
    ["turns", `${turns}, in ${conversations} conversation${conversations === 1 ? "" : "s"}`],
    ["wasted", wastedText(finding)],
    ["trend", `${trendText(finding)} first ${minuteText(first_at)}, last ${minuteText(last_at)}`],
    ["release", since_release && releaseText(since_release)],
    ["rule", finding.rule],
    ["misses", finding.misses],
    ...finding.example_ids.map((turn): [string, string] => ["example", `${ownCommand("trajectories show")} ${turn}`]),
    ["mend", `${ownCommand("improve")} AGENT --finding ${id}`],
  ]);
  return [oneLine(finding.title), ...facts].join("\n");
}

export function findingsCommand(cli: Cli): Command {
  const command = new Command("findings").description("see what is going wrong");

  withListOptions(command.command("list", { isDefault: true }))
    .description("list findings, worst first")
    .action((options: ListOptions) =>
      printList(cli, options, { route: "GET /v1/findings", noun: "findings", describe: describeList }),
    );

  withTurnFilters(withApiOptions(command.command("show")), { except: ["finding"] })
    .description("show one finding with its examples, and whether it fell under the active release")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      const input = { params: { id }, query: turnFilterOf(options) };
      print(options, await cli.api(options, (api) => api.call("GET /v1/findings/:id", input)), describeFinding);
    });

  return command;
}
