import { Command, Option } from "commander";
import type { AnswerOf, QueryOf } from "../../../api/client.ts";
import { type Feedback, FeedbackInput, SOURCES } from "../../../api/feedback.ts";
import { fraction, integerBetween } from "../../../lib/terminal/arguments.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { describeEvaluation } from "../../../model/feedback.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";

type AddOptions = ApiOptions &
  Pick<FeedbackInput, "agent" | "source" | "score" | "comment" | "correction" | "name"> &
  Partial<Record<"trace" | "run" | "conversation" | "givenAt" | "idempotencyId", string>>;

const describeGiven = ({ id, trajectory_id }: Feedback): string =>
  trajectory_id ? `${id}: for turn ${trajectory_id}` : `${id}: kept. No stored turn matches; it counts once one does.`;

function describeList({ items, next_cursor }: AnswerOf<"GET /v1/feedback">): string {
  if (items.length === 0) return "No feedback.";
  const rows = items.map((feedback) => [
    feedback.id,
    feedback.given_at.replace(/\.\d+Z$/, "Z"),
    feedback.trajectory_id ?? `(waits for ${feedback.target.id})`,
    feedback.source,
    feedback.score === null ? null : Number(feedback.score.toFixed(2)),
    truncate(
      [feedback.name, describeEvaluation(feedback.evaluation), feedback.comment, feedback.correction]
        .filter(Boolean)
        .join(": "),
      60,
    ) || null,
  ]);
  const more = next_cursor ? `\nEarlier feedback: --cursor ${next_cursor}` : "";
  return table(["ID", "GIVEN", "TURN", "SOURCE", "SCORE", "TEXT"], rows) + more;
}

export function feedbackCommand(cli: Cli): Command {
  const command = new Command("feedback").description("say whether a turn solved its task");

  withApiOptions(command.command("add", { isDefault: true }))
    .description("score, comment on or correct a turn")
    .argument("[trajectory]", "the turn's id, unless --trace, --run or --conversation names it")
    .option("--trace <id>", "the turn of this trace")
    .option("--run <id>", "the turn of this run")
    .option("--conversation <id>", "with --agent: the latest turn of this conversation")
    .option("--agent <name>", "only a turn of this agent")
    .option("--score <number>", "from 0 to 1", fraction)
    .option("--comment <text>", "a remark")
    .option("--correction <text>", "what the answer should have been")
    .addOption(
      new Option("--source <source>", "who says so")
        .choices(FeedbackInput.shape.source.unwrap().options)
        .default("user"),
    )
    .option("--name <name>", "the check or the outcome")
    .option("--given-at <time>", "an ISO 8601 time with its zone, if not now")
    .option("--idempotency-id <id>", "feedback given again under this id counts once")
    .action(async (trajectory_id: string | undefined, options: AddOptions) => {
      const { agent, source, score, comment, correction, name } = options;
      const turn = {
        agent,
        trajectory_id,
        trace_id: options.trace,
        run_id: options.run,
        conversation_id: options.conversation,
      };
      const said = { source, score, comment, correction, name };
      const body = { ...turn, ...said, given_at: options.givenAt, idempotency_id: options.idempotencyId };
      print(options, await cli.api(options, (api) => api.call("POST /v1/feedback", { body })), describeGiven);
    });

  withApiOptions(command.command("list"))
    .description("list feedback, the last received first")
    .option("--agent <name>", "for this agent")
    .addOption(new Option("--source <source>", "from this source").choices(SOURCES))
    .option("--limit <number>", "how many", integerBetween(1, 1000), 20)
    .option("--cursor <cursor>", "continue an earlier listing", integerBetween(0, Number.MAX_SAFE_INTEGER))
    .action(async (options: ApiOptions & QueryOf<"GET /v1/feedback">) => {
      const query = { agent: options.agent, source: options.source, limit: options.limit, cursor: options.cursor };
      print(options, await cli.api(options, (api) => api.call("GET /v1/feedback", { query })), describeList);
    });

  withApiOptions(command.command("remove"))
    .description("withdraw feedback")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      await cli.api(options, (api) => api.call("DELETE /v1/feedback/:id", { params: { id } }));
      print(options, { id, removed: true }, () => oneLine(`Removed ${id}`));
    });

  return command;
}
