import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { Command, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import { allItems } from "../../../api/pages.ts";
import type { Split, TaskReport } from "../../../api/tasks.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import {
  DEFAULT_DRAFTED,
  DEFAULT_MINED,
  FORMAT_OF_EXTENSION,
  FORMATS,
  type Format,
  MAX_DRAFTED,
  MAX_TASKS,
  SPLITS,
} from "../../../model/tasks.ts";
import { type ApiOptions, agentName, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { refuseLargeFile } from "../formats.ts";
import { type EditOptions, editOf, withEditOptions } from "./task-edit.ts";
import { describeTask, describeTaskList, describeTaskReport } from "./task-text.ts";

async function mine(api: Client, agent: string, limit: number): Promise<TaskReport> {
  const report = await api.call("POST /v1/agents/:agent/tasks/mine", { params: { agent }, body: { limit } });
  if (report.added + report.updated + report.unchanged + report.left_out.length > 0) return report;
  // The name may be mistyped. A key that may only manage cannot find out.
  const turns = await api.call("GET /v1/trajectories", { query: { agent, limit: 1 } }).catch(() => undefined);
  if (turns?.items.length === 0) throw new Error(`no turn of ${agent} has been recorded`);
  return report;
}

export function taskCommand(cli: Cli): Command {
  const command = new Command("task")
    .alias("tasks")
    .description("keep the tasks that an agent is improved and tested on");
  const forAgent = (name: string, description: string): Command =>
    withApiOptions(command.command(name)).description(description).argument("<agent>", "the agent's name", agentName);

  forAgent("mine", "make tasks of recorded turns: failures, and as many guards")
    .option("--limit <number>", "how many requests to take", integerBetween(1, MAX_TASKS), DEFAULT_MINED)
    .action(async (agent: string, options: ApiOptions & { limit: number }) => {
      print(options, await cli.api(options, (api) => mine(api, agent, options.limit)), describeTaskReport);
    });

  forAgent("add", "make a task of one recorded turn")
    .argument("<turn>", "its id")
    .action(async (agent: string, trajectory_id: string, options: ApiOptions) => {
      const input = { params: { agent }, body: { trajectory_id } };
      const task = await cli.api(options, (api) => api.call("POST /v1/agents/:agent/tasks/from-turn", input));
      print(options, task, describeTask);
    });

  forAgent("draft", "have the configured model write tasks for the agent's tools")
    .option("--count <number>", "how many to ask for", integerBetween(1, MAX_DRAFTED), DEFAULT_DRAFTED)
    .action(async (agent: string, options: ApiOptions & { count: number }) => {
      const input = { params: { agent }, body: { count: options.count } };
      const report = await cli.api(options, (api) => api.call("POST /v1/agents/:agent/tasks/draft", input));
      print(options, report, describeTaskReport);
    });

  forAgent("import", "add the tasks in a JSON Lines, YAML or CSV file, all or none")
    .argument("<file>")
    .addOption(new Option("--format <format>", "if the file's name does not say").choices(FORMATS))
    .action(async (agent: string, file: string, options: ApiOptions & { format?: Format }) => {
      const format = options.format ?? FORMAT_OF_EXTENSION[extname(file).toLowerCase()];
      if (!format) throw new Error(`save ${file} as JSON Lines, YAML or CSV, or say which it is with --format`);
      refuseLargeFile((await stat(file)).size);
      const input = { params: { agent }, query: { format }, body: new Blob([await readFile(file)]) };
      const report = cli.api(options, (api) => api.call("POST /v1/agents/:agent/tasks/import", input), {
        creates: true,
      });
      print(options, await report, describeTaskReport);
    });

  forAgent("list", "list tasks")
    .addOption(new Option("--split <split>", "of this split").choices(SPLITS))
    .action(async (agent: string, options: ApiOptions & { split?: Split }) => {
      const [params, { split }] = [{ agent }, options];
      const list = await cli.api(options, (api) =>
        allItems((page) => api.call("GET /v1/agents/:agent/tasks", { params, query: { split, ...page } })),
      );
      print(options, list, describeTaskList);
    });

  forAgent("show", "show one task in full")
    .argument("<id>")
    .action(async (agent: string, id: string, options: ApiOptions) => {
      const task = await cli.api(options, (api) =>
        api.call("GET /v1/agents/:agent/tasks/:id", { params: { agent, id } }),
      );
      print(options, task, describeTask);
    });

  withEditOptions(forAgent("edit", "change a task's input, history, checks or reference; the rest stays"))
    .argument("<id>")
    .action(async (agent: string, id: string, options: ApiOptions & EditOptions) => {
      const input = { params: { agent, id }, body: editOf(options) };
      const task = await cli.api(options, (api) => api.call("PATCH /v1/agents/:agent/tasks/:id", input));
      print(options, task, describeTask);
    });

  forAgent("remove", "remove tasks; mining and drafting will not bring them back")
    .argument("<ids...>")
    .action(async (agent: string, ids: string[], options: ApiOptions) => {
      const input = { params: { agent }, body: { ids } };
      await cli.api(options, (api) => api.call("POST /v1/agents/:agent/tasks/remove", input));
      print(options, { ids, removed: true }, () => oneLine(`Removed ${ids.join(", ")}`));
    });

  return command;
}
