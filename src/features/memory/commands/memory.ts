import { Command } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { print } from "../../../lib/terminal/output.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { assignment, describeSettings } from "../../set-option.ts";
import { judgeReport } from "../judge-report.ts";
import { DEFAULT_LIFT_DAYS, liftReport } from "../lift.ts";
import { eraseMemories } from "../memories.ts";
import { MemorySettings } from "../settings.ts";
import { describeJudges, describeLift, describeMemories } from "./memory-text.ts";

interface ListOptions extends DataOptions {
  user?: string;
  limit: number;
  cursor?: number;
}

export function memoryCommand(): Command {
  const command = new Command("memory").alias("memories").description("users' memories, and whether recall helps");
  const ofAgent = (name: string): Command => withDataOptions(command.command(name)).argument("<agent>");

  ofAgent("list")
    .description("list the memories that an agent stored, newest first")
    .option("--user <id>", "one user's, such as telegram:42")
    .option("--limit <number>", "how many", integerBetween(1, 1000), 50)
    .option("--cursor <cursor>", "continue an earlier listing", integerBetween(0, Number.MAX_SAFE_INTEGER))
    .action(async (agent: string, options: ListOptions) => {
      const filter = { agents: [agent], user_id: options.user };
      print(
        options,
        await withExistingStore(options, ({ memories }) => memories.list(filter, options)),
        describeMemories,
      );
    });

  ofAgent("erase")
    .description("erase one memory, one user's, or all")
    .argument("[id]")
    .option("--user <id>", "all of this user's")
    .option("--all", "every user's")
    .action(async (agent: string, id: string | undefined, options: DataOptions & { user?: string; all?: boolean }) => {
      const which = { id, user_id: options.user, all: options.all };
      const result = await withExistingStore(options, (store) => eraseMemories(store, agent, which, localActor()));
      print(options, result, ({ erased }) => `Erased ${erased} ${erased === 1 ? "memory" : "memories"}.`);
    });

  ofAgent("lift")
    .description("compare conversations that were told lessons with the holdout")
    .option("--days <number>", "how far back", integerBetween(1, 3650), DEFAULT_LIFT_DAYS)
    .action(async (agent: string, options: DataOptions & { days: number }) => {
      print(options, await withExistingStore(options, (store) => liftReport(store, agent, options.days)), describeLift);
    });

  ofAgent("judges")
    .description("show how well each judge dimension predicts real feedback")
    .action(async (agent: string, options: DataOptions) => {
      print(options, await withExistingStore(options, (store) => judgeReport(store, agent)), describeJudges);
    });

  ofAgent("settings")
    .description("show or change how an agent recalls and learns")
    .option("--set <name=json...>", "any setting, such as reflect=true, holdout_rate=0.1 or namespace=support")
    .action(async (typed: string, options: DataOptions & { set?: string[] }) => {
      const agent = AgentName.parse(typed);
      const settings = await withStore(options, async ({ memorySettings }) => {
        const current = (await memorySettings.scope(agent)).settings;
        if (!options.set) return current;
        const wanted = MemorySettings.parse({ ...current, ...Object.fromEntries(options.set.map(assignment)) });
        await memorySettings.save(agent, wanted, localActor());
        return wanted;
      });
      print(options, settings, describeSettings);
    });

  return command;
}
