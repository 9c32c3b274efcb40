import { Command } from "commander";
import type { Client } from "../../../api/client.ts";
import type { MemorySettings } from "../../../api/memory.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print } from "../../../lib/terminal/output.ts";
import { type ApiOptions, agentName, withApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { assignment, describeSettings } from "../../set-option.ts";
import { describeJudges, describeLift, describeMemories } from "./memory-text.ts";

async function changeSettings(api: Client, agent: string, set?: string[]): Promise<MemorySettings> {
  const current = await api.call("GET /v1/agents/:agent/memory-settings", { params: { agent } });
  if (!set) return current;
  const body = { ...current, ...Object.fromEntries(set.map(assignment)) };
  return api.call("PUT /v1/agents/:agent/memory-settings", { params: { agent }, body });
}

export function memoryCommand(cli: Cli): Command {
  const command = new Command("memory").alias("memories").description("users' memories, and whether recall helps");
  const ofAgent = (name: string): Command => withApiOptions(command.command(name)).argument("<agent>");

  ofAgent("list")
    .description("list the memories that an agent stored, newest first")
    .option("--user <id>", "one user's, such as telegram:42")
    .option("--limit <number>", "how many", integerBetween(1, 1000), 50)
    .option("--cursor <cursor>", "continue an earlier listing", integerBetween(0, Number.MAX_SAFE_INTEGER))
    .action(async (agent: string, options: ApiOptions & { user?: string; limit: number; cursor?: number }) => {
      const { user: user_id, limit, cursor } = options;
      const input = { params: { agent }, query: { user_id, limit, cursor } };
      const page = await cli.api(options, (api) => api.call("GET /v1/agents/:agent/memories", input));
      print(options, page, describeMemories);
    });

  ofAgent("erase")
    .description("erase one memory, one user's, or all")
    .argument("[id]")
    .option("--user <id>", "all of this user's")
    .option("--all", "every user's")
    .action(async (agent: string, id: string | undefined, options: ApiOptions & { user?: string; all?: boolean }) => {
      const input = { params: { agent }, body: { id, user_id: options.user, all: options.all } };
      const result = await cli.api(options, (api) => api.call("POST /v1/agents/:agent/memories/erase", input));
      print(options, result, ({ erased }) => `Erased ${erased} ${erased === 1 ? "memory" : "memories"}.`);
    });

  ofAgent("lift")
    .description("compare conversations that were told lessons with the holdout")
    .option("--days <number>", "how far back", integerBetween(1, 3650), 30)
    .action(async (agent: string, options: ApiOptions & { days: number }) => {
      const input = { params: { agent }, query: { days: options.days } };
      print(options, await cli.api(options, (api) => api.call("GET /v1/agents/:agent/lift", input)), describeLift);
    });

  ofAgent("judges")
    .description("show how well each judge dimension predicts real feedback")
    .action(async (agent: string, options: ApiOptions) => {
      const input = { params: { agent } };
      const report = await cli.api(options, (api) => api.call("GET /v1/agents/:agent/judge-report", input));
      print(options, report, describeJudges);
    });

  withOperatorOptions(command.command("settings"))
    .description("show or change how an agent recalls and learns")
    .argument("<agent>", "", agentName)
    .option("--set <name=json...>", "any setting, such as reflect=true, holdout_rate=0.1 or namespace=support")
    .action(async (agent: string, options: ApiOptions & { set?: string[] }) => {
      const settings = await cli.api(options, (api) => changeSettings(api, agent, options.set), { creates: true });
      print(options, settings, describeSettings);
    });

  return command;
}
