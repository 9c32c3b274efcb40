import { Command, Option } from "commander";
import { type Chat, type ChatTurn, CONVERSATION_SORTS, type Conversation } from "../../api/conversations.ts";
import { titleOf } from "../../api/turn-steps.ts";
import { formatCost } from "../../lib/money.ts";
import { integerBetween } from "../../lib/terminal/arguments.ts";
import { dim, oneLine, print, quoted, table } from "../../lib/terminal/output.ts";
import { asDisplayText, truncate } from "../../lib/text.ts";
import { type ApiOptions, withApiOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { paintOutcome } from "../outcome-text.ts";
import { costText, minuteText } from "../statistics/index.ts";
import { assessmentNotes, type ListOptions, printList, withListOptions, withSortOptions } from "../turns/index.ts";

type ShowOptions = ApiOptions & Partial<Record<"agent" | "order" | "cursor", string>> & { limit?: number };

function describeList(items: Conversation[]): string {
  const rows = items.map((one) => [
    ...[one.id, one.agent, one.user_id, minuteText(one.last_at), one.turns, one.failed_tool_calls],
    ...[one.turns_with_findings, costText(one), one.reward?.toFixed(2)],
  ]);
  return table(["ID", "AGENT", "USER", "LAST TURN", "TURNS", "FAILED CALLS", "WITH FINDINGS", "COST", "REWARD"], rows);
}

export function describeChatTurn(turn: ChatTurn): string {
  const calls = turn.steps.map((step) => {
    const told = step.error ?? (step.role === "tool" ? asDisplayText(step.arguments ?? "") : "");
    return `  ${oneLine(titleOf(step))}  ${paintOutcome(step.outcome)}  ${dim(truncate(oneLine(told), 100))}`;
  });
  const unlisted = turn.tool_call_count - calls.length;
  return [
    dim(`${minuteText(turn.started_at)} · ${turn.outcome} · ${formatCost(turn.cost_usd)} · ${turn.id}`),
    `user\n${quoted(turn.input ?? "(not captured)")}`,
    ...calls,
    ...(unlisted > 0 ? [dim(`  and ${unlisted} more calls`)] : []),
    `agent\n${quoted(turn.output ?? turn.error ?? "(no answer captured)")}`,
    ...assessmentNotes(turn),
  ].join("\n");
}

const describeChat = ({ conversation, items, next_cursor }: Chat): string =>
  [
    describeList([conversation]),
    ...items.map(describeChatTurn),
    ...(next_cursor ? [`More turns: --cursor ${next_cursor}`] : []),
  ].join("\n\n");

export function conversationsCommand(cli: Cli): Command {
  const command = new Command("conversations").description("look at whole conversations");

  withSortOptions(withListOptions(command.command("list", { isDefault: true })), CONVERSATION_SORTS, "last_at")
    .description("list conversations, the last active first")
    .action((options: ListOptions) =>
      printList(cli, options, { route: "GET /v1/conversations", noun: "conversations", describe: describeList }),
    );

  withApiOptions(command.command("show"))
    .description("show one conversation as a chat, with its tool calls, feedback and cost")
    .argument("<id>")
    .option("--agent <agent>", "whose, where several agents use this id")
    .addOption(new Option("--order <order>", "which turns come first").choices(["oldest", "newest"]))
    .option("--limit <number>", "how many turns; 30 if left out", integerBetween(1, 100))
    .option("--cursor <cursor>", "continue an earlier page")
    .action(async (id: string, options: ShowOptions) => {
      const { agent, order, limit, cursor } = options;
      const input = { params: { id }, query: { agent, order, limit, cursor } };
      print(options, await cli.api(options, (api) => api.call("GET /v1/conversations/:id", input)), describeChat);
    });

  return command;
}
