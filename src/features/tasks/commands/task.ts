import { stat } from "node:fs/promises";
import { extname } from "node:path";
import { Command, Option } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { readTextFile } from "../../../lib/terminal/text-file.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { DEFAULT_DRAFTED, draftTasks } from "../../loop/draft-tasks.ts";
import { SPLITS, type Split } from "../../loop/types.ts";
import { editTask } from "../edit.ts";
import { FORMAT_OF_EXTENSION, FORMATS, type Format } from "../format-names.ts";
import { readRecords, refuseLargeFile } from "../formats.ts";
import { importTasks } from "../import.ts";
import { MAX_DRAFTED, MAX_TASKS } from "../limits.ts";
import { DEFAULT_MINED, mineTasks } from "../mine.ts";
import type { TaskRecord } from "../record.ts";
import { getTask, listTasks, removeTasks } from "../tasks.ts";
import { type EditOptions, editOf, withEditOptions } from "./task-edit.ts";
import { describeTask, describeTaskList, describeTaskReport } from "./task-text.ts";

async function readTaskFile(
  path: string,
  format = FORMAT_OF_EXTENSION[extname(path).toLowerCase()],
): Promise<TaskRecord[]> {
  if (!format) throw new Error(`save ${path} as JSON Lines, YAML or CSV, or say which it is with --format`);
  refuseLargeFile((await stat(path)).size);
  return readRecords(await readTextFile(path), format);
}

export function taskCommand(): Command {
  const command = new Command("task")
    .alias("tasks")
    .description("keep the tasks that an agent is improved and tested on");
  const forAgent = (name: string, description: string): Command =>
    withDataOptions(command.command(name))
      .description(description)
      .argument("<agent>", "the agent's name", (agent) => AgentName.parse(agent));

  forAgent("mine", "make tasks of recorded turns, failed ones first")
    .option("--limit <number>", "how many requests to take", integerBetween(1, MAX_TASKS), DEFAULT_MINED)
    .action(async (agent: string, options: DataOptions & { limit: number }) => {
      const report = await withExistingStore(options, async (store) => {
        if (!(await store.stats.agents()).includes(agent)) throw new Error(`no turn of ${agent} has been recorded`);
        return mineTasks(store, agent, options);
      });
      print(options, report, describeTaskReport);
    });

  forAgent("draft", "have the configured model write tasks for the agent's tools")
    .option("--count <number>", "how many to ask for", integerBetween(1, MAX_DRAFTED), DEFAULT_DRAFTED)
    .action(async (agent: string, options: DataOptions & { count: number }) => {
      print(
        options,
        await withExistingStore(options, (store) => draftTasks(store, agent, options)),
        describeTaskReport,
      );
    });

  forAgent("import", "add the tasks in a JSON Lines, YAML or CSV file, all or none")
    .argument("<file>")
    .addOption(new Option("--format <format>", "if the file's name does not say").choices(FORMATS))
    .action(async (agent: string, file: string, options: DataOptions & { format?: Format }) => {
      const records = await readTaskFile(file, options.format);
      print(
        options,
        await withStore(options, (store) => importTasks(store, agent, records, localActor())),
        describeTaskReport,
      );
    });

  forAgent("list", "list tasks")
    .addOption(new Option("--split <split>", "of this split").choices(SPLITS))
    .action(async (agent: string, options: DataOptions & { split?: Split }) => {
      const wanted = { split: options.split, limit: MAX_TASKS };
      print(options, await withExistingStore(options, (store) => listTasks(store, agent, wanted)), describeTaskList);
    });

  forAgent("show", "show one task in full")
    .argument("<id>")
    .action(async (agent: string, id: string, options: DataOptions) => {
      print(options, await withExistingStore(options, (store) => getTask(store, agent, id)), describeTask);
    });

  withEditOptions(forAgent("edit", "change a task's input, checks or reference; the rest stays"))
    .argument("<id>")
    .action(async (agent: string, id: string, options: DataOptions & EditOptions) => {
      const edit = editOf(options);
      const task = await withExistingStore(options, (store) => editTask(store, agent, id, edit, localActor()));
      print(options, task, describeTask);
    });

  forAgent("remove", "remove tasks; mining and drafting will not bring them back")
    .argument("<ids...>")
    .action(async (agent: string, ids: string[], options: DataOptions) => {
      await withExistingStore(options, (store) => removeTasks(store, agent, ids, localActor()));
      print(options, { ids, removed: true }, () => oneLine(`Removed ${ids.join(", ")}`));
    });

  return command;
}
