import { Command, Option } from "commander";
import { withExistingStore } from "../../../app/cli/data.ts";
import { fraction, integerBetween } from "../../../lib/terminal/arguments.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { describeEvaluation, type Feedback, SOURCES, type Source } from "../feedback.ts";
import { FeedbackInput, giveFeedback } from "../give.ts";

interface AddOptions extends DataOptions {
  agent?: string;
  trace?: string;
  run?: string;
  conversation?: string;
  source: Source;
  score?: number;
  comment?: string;
  correction?: string;
  name?: string;
  givenAt?: string;
  idempotencyId?: string;
}

interface ListOptions extends DataOptions {
  agent?: string;
  source?: Source;
  limit: number;
  cursor?: number;
}

const describeGiven = ({ id, trajectory_id }: Feedback): string =>
  trajectory_id ? `${id}: for turn ${trajectory_id}` : `${id}: kept. No stored turn matches; it counts once one does.`;

function describeList({ items, next_cursor }: { items: Feedback[]; next_cursor: string | null }): string {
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

export function feedbackCommand(): Command {
  const command = new Command("feedback").description("say whether a turn solved its task");

  withDataOptions(command.command("add", { isDefault: true }))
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
      const { agent, source, score, comment, correction, name, trace, run, conversation, givenAt, idempotencyId } =
        options;
      const input = FeedbackInput.parse({
        agent,
        source,
        score,
        comment,
        correction,
        name,
        trajectory_id,
        trace_id: trace,
        run_id: run,
        conversation_id: conversation,
        given_at: givenAt,
        idempotency_id: idempotencyId,
      });
      const { feedback } = await withExistingStore(options, (store) => giveFeedback(store, input, localActor()));
      print(options, feedback, describeGiven);
    });

  withDataOptions(command.command("list"))
    .description("list feedback, the last received first")
    .option("--agent <name>", "for this agent")
    .addOption(new Option("--source <source>", "from this source").choices(SOURCES))
    .option("--limit <number>", "how many", integerBetween(1, 1000), 20)
    .option("--cursor <cursor>", "continue an earlier listing", integerBetween(0, Number.MAX_SAFE_INTEGER))
    .action(async (options: ListOptions) => {
      print(options, await withExistingStore(options, (store) => store.feedback.list(options, options)), describeList);
    });

  withDataOptions(command.command("remove"))
    .description("withdraw feedback")
    .argument("<id>")
    .action(async (id: string, options: DataOptions) => {
      await withExistingStore(options, async ({ feedback }) => {
        if (!(await feedback.get(id))) throw new Error(`there is no feedback ${id}`);
        await feedback.remove([id]);
      });
      print(options, { id, removed: true }, () => oneLine(`Removed ${id}`));
    });

  return command;
}
