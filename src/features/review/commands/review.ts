import { Argument, Command } from "commander";
import type { LabelInput, QueueInput } from "../../../api/review.ts";
import { describeScored } from "../../../api/review-text.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { DEFAULT_QUEUE_TURNS, MAX_QUEUE_TURNS, type ReviewVerdict, VERDICTS } from "../../../model/review.ts";
import { type ApiOptions, agentName, withApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { turnFilterOf, withTurnFilters } from "../../turns/index.ts";
import { describeAgreement, describeAssignment, describeLabel, describeQueues } from "./review-text.ts";
import { work } from "./work.ts";

function addQueues(review: Command, cli: Cli): void {
  withTurnFilters(withOperatorOptions(review.command("create")), { except: ["rollouts"] })
    .description("make a queue of the newest turns that match and have no label")
    .option("--name <name>", "what to call it")
    .option("--size <turns>", `the most turns; ${DEFAULT_QUEUE_TURNS} if left out`, integerBetween(1, MAX_QUEUE_TURNS))
    .action(async (options: ApiOptions & Partial<QueueInput>) => {
      const input = { query: turnFilterOf(options), body: { name: options.name, size: options.size } };
      const queue = await cli.api(options, (api) => api.call("POST /v1/review-queues", input));
      print(
        options,
        queue,
        () => `${describeQueues([queue])}\nLabel its turns with: ${ownCommand("review work")} ${queue.id}`,
      );
    });
  withApiOptions(review.command("list", { isDefault: true }))
    .description("list the queues, newest first")
    .option("--agent <agent>", "those of this agent, or of several")
    .action(async (options: ApiOptions & { agent?: string }) => {
      const list = await cli.api(options, (api) =>
        api.call("GET /v1/review-queues", { query: { agent: options.agent } }),
      );
      print(options, list, ({ items }) => describeQueues(items));
    });
  withOperatorOptions(review.command("remove"))
    .description("remove a queue; its labels stay")
    .argument("<queue>")
    .action(async (id: string, options: ApiOptions) => {
      await cli.api(options, (api) => api.call("DELETE /v1/review-queues/:id", { params: { id } }));
      print(options, { removed: id }, () => "The queue is removed. Its labels stay.");
    });
}

function addLabelling(review: Command, cli: Cli): void {
  const asReviewer = (name: string, about: string): Command =>
    withOperatorOptions(review.command(name).description(about)).argument("<queue>");
  asReviewer("work", "label one turn after another, in a terminal").action((id: string, options: ApiOptions) => {
    if (!process.stdin.isTTY || options.passwordStdin || options.json)
      throw new Error("this asks in a terminal; without one, use `review next` and `review label`");
    return cli.asOperator(options, (api) => work(api, id));
  });
  asReviewer("next", "take the next turn, and show it")
    .option("--skipped", "offer again the turns that you skipped")
    .action(async (id: string, options: ApiOptions & { skipped?: boolean }) => {
      const input = { params: { id }, body: { skipped: options.skipped } };
      const taken = await cli.asOperator(options, (api) => api.call("POST /v1/review-queues/:id/claim", input));
      print(options, taken, describeAssignment);
    });
  asReviewer("label", "label a turn, or replace your label")
    .argument("<turn>")
    .addArgument(new Argument("<verdict>").choices(VERDICTS))
    .option("--correction <text>", "with bad: what the answer should have been")
    .option("--comment <text>", "a remark to keep with it")
    .option("--task", "also make a task of the turn")
    .action(async (id: string, turn_id: string, verdict: ReviewVerdict, options: ApiOptions & Partial<LabelInput>) => {
      const { correction, comment, task } = options;
      const input = { params: { id, turn_id }, body: { verdict, correction, comment, task } };
      const label = await cli.asOperator(options, (api) =>
        api.call("PUT /v1/review-queues/:id/turns/:turn_id/label", input),
      );
      print(options, label, describeLabel);
    });
  asReviewer("skip", "leave a turn to other reviewers")
    .argument("<turn>")
    .action(async (id: string, turn_id: string, options: ApiOptions) => {
      const params = { id, turn_id };
      await cli.asOperator(options, (api) => api.call("POST /v1/review-queues/:id/turns/:turn_id/skip", { params }));
      print(options, { skipped: turn_id }, () => "Skipped.");
    });
}

function addAgreement(review: Command, cli: Cli): void {
  type Options = ApiOptions & { queue?: string };
  const ofAgent = (command: Command): Command =>
    command.argument("<agent>", "", agentName).option("--queue <queue>", "only the turns of this queue");
  ofAgent(withApiOptions(review.command("agreement")))
    .description("show how well the model judge agrees with the labels")
    .action(async (agent: string, options: Options) => {
      const input = { params: { agent }, query: { queue: options.queue } };
      print(
        options,
        await cli.api(options, (api) => api.call("GET /v1/agents/:agent/agreement", input)),
        describeAgreement,
      );
    });
  ofAgent(withOperatorOptions(review.command("judge")))
    .description("have the running service send labelled turns to the agent's judge")
    .action(async (agent: string, options: Options) => {
      const input = { params: { agent }, query: { queue: options.queue } };
      const asked = await cli.asOperator(options, (api) => api.call("POST /v1/agents/:agent/agreement/judge", input));
      print(options, asked, describeScored);
    });
}

export function reviewCommand(cli: Cli): Command {
  const review = new Command("review").description("queues of turns for people to label; a label needs an operator");
  for (const add of [addQueues, addLabelling, addAgreement]) add(review, cli);
  return review;
}
