import { Command } from "commander";
import type { Client } from "../../api/client.ts";
import { describeSpent } from "../../api/question-text.ts";
import type { QuestionSettings, QuestionsView } from "../../api/questions.ts";
import { fraction, integerBetween } from "../../lib/terminal/arguments.ts";
import { oneLine, print, table } from "../../lib/terminal/output.ts";
import { amount } from "../amount-option.ts";
import { type ApiOptions, agentName, withApiOptions, withOperatorOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";

interface BudgetOptions extends ApiOptions {
  sample?: number;
  maxCalls?: number;
  maxCost?: number | "none";
}

type Change = (now: QuestionSettings) => Partial<QuestionSettings>;

function describe(view: QuestionsView): string {
  const rows = view.items.map(({ name, asked, yes, text }) => [name, asked, yes, text]);
  return [
    rows.length > 0 ? table(["NAME", "ASKED", "YES", "QUESTION"], rows) : "There are no questions.",
    `The sample is ${Number((view.sample_rate * 100).toPrecision(3))}% of turns. ${describeSpent(view)}`,
    ...(view.note ? [oneLine(view.note)] : []),
  ].join("\n");
}

async function save(api: Client, agent: string, change: Change): Promise<QuestionsView> {
  const params = { agent };
  const { spent, note, items, ...budget } = await api.call("GET /v1/agents/:agent/questions", { params });
  const now = { ...budget, items: items.map(({ name, text }) => ({ name, text })) };
  return api.call("PUT /v1/agents/:agent/questions", { params, body: { ...now, ...change(now) } });
}

export function questionsCommand(cli: Cli): Command {
  const questions = new Command("questions").description(
    "what the judge is asked about a sample of turns; with --url, a change needs an operator",
  );
  const changing = (name: string, about: string): Command =>
    withOperatorOptions(questions.command(name).description(about)).argument("<agent>", "", agentName);
  const apply = async (agent: string, options: ApiOptions, change: Change): Promise<void> =>
    print(
      options,
      await (options.url ? cli.asOperator : cli.api)(options, (api) => save(api, agent, change)),
      describe,
    );

  withApiOptions(questions.command("list").description("show the questions, their answers and today's spending"))
    .argument("<agent>", "", agentName)
    .action(async (agent: string, options: ApiOptions) => {
      const view = await cli.api(options, (api) => api.call("GET /v1/agents/:agent/questions", { params: { agent } }));
      print(options, view, describe);
    });
  changing("add", "add a question")
    .argument("<name>", "small letters, digits and dashes")
    .argument("<text>", "a question to which yes means that something is wrong")
    .action((agent: string, name: string, text: string, options: ApiOptions) =>
      apply(agent, options, ({ items }) => ({ items: [...items, { name, text }] })),
    );
  changing("remove", "stop asking a question; its answers stay")
    .argument("<name>")
    .action((agent: string, name: string, options: ApiOptions) =>
      apply(agent, options, ({ items }) => {
        if (!items.some((one) => one.name === name)) throw new Error(`${agent} has no question ${name}`);
        return { items: items.filter((one) => one.name !== name) };
      }),
    );
  changing("budget", "set how much is asked")
    .option("--sample <share>", "the share of turns, from 0 to 1", fraction)
    .option("--max-calls <count>", "calls in a day", integerBetween(0, 100_000))
    .option("--max-cost <dollars>", "US dollars in a day, or `none`", (text) => (text === "none" ? text : amount(text)))
    .action((agent: string, { sample, maxCalls, maxCost, ...options }: BudgetOptions) =>
      apply(agent, options, (now) => ({
        sample_rate: sample ?? now.sample_rate,
        max_calls_per_day: maxCalls ?? now.max_calls_per_day,
        max_cost_per_day: maxCost === "none" ? null : (maxCost ?? now.max_cost_per_day),
      })),
    );
  return questions;
}
