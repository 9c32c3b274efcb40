import { Command } from "commander";
import type { Client } from "../../../api/client.ts";
import { describeComparison, describeNoRanker } from "../../../api/ranker-text.ts";
import type { RankerComparison, RankerView, Training } from "../../../api/rankers.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { describeCandidate, describeRanker } from "../../releases/index.ts";

const comparisonOf = (api: Client, id: string): Promise<RankerComparison> =>
  api.call("GET /v1/rankers/:id/comparison", { params: { id } });

const describeCompared = (ranker: RankerView, comparison: RankerComparison): string =>
  [...describeRanker("Ranker", ranker), "", describeComparison(comparison)].join("\n");

function describeTraining({ comparison, ...training }: Training & { comparison: RankerComparison | null }): string {
  const { ranker } = training;
  if (!ranker || !comparison) return describeNoRanker(training);
  const next = oneLine(`Propose it with: ${ownCommand(`ranker release ${ranker.agent} ${ranker.id}`)}`);
  return `${describeCompared(ranker, comparison)}\n\n${next}`;
}

function describeRankers({ items }: { items: RankerView[] }): string {
  if (items.length === 0) return "No rankers.";
  const rows = items.map(({ id, served, rules, turns, until }) => [
    id,
    served ? "yes" : "no",
    rules.length,
    turns,
    until,
  ]);
  return table(["ID", "SERVED", "RULES", "TURNS", "TRAINED UP TO"], rows);
}

export function rankerCommand(cli: Cli): Command {
  const command = new Command("ranker").alias("rankers").description("learn where recall should overrule text search");

  withApiOptions(command.command("train"))
    .description("train a ranker on what followed recalls, and compare it with text search")
    .argument("<agent>")
    .option("--hold-back <percent>", "of the turns, the newest, to leave for the comparison", integerBetween(0, 90), 30)
    .action(async (agent: string, options: ApiOptions & { holdBack: number }) => {
      const input = { params: { agent }, body: { hold_back: options.holdBack / 100 } };
      const result = await cli.api(options, async (api) => {
        const training = await api.call("POST /v1/agents/:agent/rankers", input);
        return { ...training, comparison: training.ranker && (await comparisonOf(api, training.ranker.id)) };
      });
      print(options, result, describeTraining);
    });

  withApiOptions(command.command("list"))
    .description("list the served ranker and the newest others")
    .argument("<agent>")
    .action(async (agent: string, options: ApiOptions) => {
      const listed = await cli.api(options, (api) => api.call("GET /v1/agents/:agent/rankers", { params: { agent } }));
      print(options, listed, describeRankers);
    });

  withApiOptions(command.command("show"))
    .description("show a ranker's rules, and compare it with text search on later turns")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      const shown = await cli.api(options, async (api) => ({
        ...(await api.call("GET /v1/rankers/:id", { params: { id } })),
        comparison: await comparisonOf(api, id),
      }));
      print(options, shown, () => describeCompared(shown, shown.comparison));
    });

  withApiOptions(command.command("release"))
    .description("propose a release that changes only the ranker")
    .argument("<agent>")
    .argument("<id>", 'a ranker, or "none" for text search alone')
    .option("--note <text>", "why this is proposed")
    .action(async (agent: string, id: string, options: ApiOptions & { note?: string }) => {
      const input = { params: { agent }, body: { lessons: { ranker: id === "none" ? null : id }, note: options.note } };
      const release = await cli.api(options, (api) => api.call("POST /v1/agents/:agent/releases", input));
      print(options, release, describeCandidate);
    });

  return command;
}
