import { Command, Option } from "commander";
import { type Trajectory, traceIdOf } from "../../../analysis/trajectory.ts";
import { withExistingStore } from "../../../app/cli/data.ts";
import type { Store } from "../../../app/store.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, printable, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { OUTCOMES, type Outcome } from "../../../model/outcome.ts";
import { encodeJson } from "../../../otlp/json.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import type { Reward, Rewarded } from "../../feedback/index.ts";
import { findRewardedTurn, listRewardedTurns } from "../../feedback/index.ts";
import { type TurnListItem, traceSpans } from "../queries.ts";
import { describeTrajectory } from "./trajectory-tree.ts";

interface ListOptions extends DataOptions {
  agent?: string;
  conversation?: string;
  user?: string;
  model?: string;
  promptHash?: string;
  outcome?: Outcome;
  tool?: string;
  toolOutcome?: Outcome;
  errorKind?: string;
  search?: string;
  limit: number;
  cursor?: string;
}

function describeList({
  items,
  next_cursor,
}: {
  items: (TurnListItem & Reward)[];
  next_cursor: string | null;
}): string {
  if (items.length === 0) return "No turns.";
  const rows = items.map((turn) => [
    turn.id,
    turn.started_at.replace(/\.\d+Z$/, "Z"),
    turn.agent,
    turn.complete ? turn.outcome : `${turn.outcome} (incomplete)`,
    OUTCOMES.flatMap((outcome) =>
      turn.tool_outcomes[outcome] ? `${turn.tool_outcomes[outcome]} ${outcome}` : [],
    ).join(", ") || null,
    turn.reward?.toFixed(2),
    formatDuration(turn.duration_ms),
    turn.derivation_error
      ? `not derived: ${truncate(turn.derivation_error, 80)}`
      : turn.input && truncate(turn.input, 40),
  ]);
  const more = next_cursor ? `\nOlder turns: --cursor ${next_cursor}` : "";
  return table(["ID", "STARTED", "AGENT", "OUTCOME", "TOOL CALLS", "REWARD", "TOOK", "INPUT"], rows) + more;
}

async function load(store: Store, id: string | undefined): Promise<Rewarded<Trajectory>> {
  const wanted = id ?? (await store.turns.list({}, { limit: 1 })).items[0]?.id;
  const turn = wanted && (await findRewardedTurn(store, wanted, null));
  if (!turn) throw new Error(id ? `there is no trajectory ${id}` : "no turn has been recorded yet");
  return turn;
}

export function trajectoriesCommand(): Command {
  const command = new Command("trajectories").description("look at recorded turns");

  withDataOptions(command.command("list"))
    .description("list turns, newest first")
    .option("--agent <name>", "of this agent")
    .option("--conversation <id>", "of this conversation")
    .option("--user <id>", "of this user")
    .option("--model <name>", "that this model answered")
    .option("--prompt-hash <hash>", "that ran this system prompt")
    .addOption(new Option("--outcome <outcome>", "that ended so").choices(OUTCOMES))
    .option("--tool <name>", "that called this tool")
    .addOption(new Option("--tool-outcome <outcome>", "with a tool call that ended so").choices(OUTCOMES))
    .option("--error-kind <title>", "with a tool error of this kind, as `status` names it")
    .option("--search <words>", "that hold all these words")
    .option("--limit <number>", "how many", integerBetween(1, 1000), 20)
    .option("--cursor <cursor>", "continue an earlier listing")
    .action(async (options: ListOptions) => {
      const filter = {
        agent: options.agent,
        conversation_id: options.conversation,
        user_id: options.user,
        model: options.model,
        prompt_hash: options.promptHash,
        outcome: options.outcome,
        tool: options.tool,
        tool_outcome: options.toolOutcome,
        error_kind: options.errorKind,
        q: options.search,
      };
      print(
        options,
        await withExistingStore(options, (store) => listRewardedTurns(store, filter, options)),
        describeList,
      );
    });

  withDataOptions(command.command("show"))
    .description("show one turn as a tree")
    .argument("[id]", "the newest turn if left out")
    .action(async (id: string | undefined, options: DataOptions) => {
      print(options, await withExistingStore(options, (store) => load(store, id)), describeTrajectory);
    });

  withDataOptions(command.command("spans"))
    .description("print the stored spans of a turn's trace as OTLP/JSON")
    .argument("<id>", "of the turn or the trace")
    .action(async (id: string, options: DataOptions) => {
      const spans = await withExistingStore(options, (store) => traceSpans(store, traceIdOf(id) ?? id, null));
      if (spans.length === 0) throw new Error(`no span of ${id} is stored`);
      print(options, encodeJson(spans), (json) => printable(JSON.stringify(json, null, 2)));
    });

  return command;
}
