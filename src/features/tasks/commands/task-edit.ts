import { type Command, Option } from "commander";
import type { TaskEdit } from "../../../api/tasks.ts";
import { plainName } from "../field-names.ts";
import { CHECK_NAMES } from "../fields.ts";

export type EditOptions = Pick<TaskEdit, "input" | "guard" | "reference" | "revision"> & {
  history?: string;
  set?: string[];
  clear?: string[];
};

const SWITCHES = ["no_other_actions", "no_failed_calls", "no_refusal", "no_false_success", "no_repeated_failure"];

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const withEditOptions = (command: Command): Command =>
  command
    .option("--input <text>", "the request")
    .option("--history <json>", "the messages before it, in the OpenAI chat format")
    .option("--guard", "the agent does this well, and a candidate must still")
    .option("--reference <text>", "a good answer")
    .option("--answer-equals <text>", "the whole answer")
    .option("--answer-contains <text>", "what the answer mentions; repeat it for more", collect)
    .option("--answer-excludes <text>", "what the answer does not say; repeat it for more", collect)
    .option("--tools-called <names>", "tools that it calls, parted by commas", collect)
    .option("--tools-not-called <names>", "tools that it does not call, parted by commas", collect)
    .option("--may-call <names>", "tools that do not count as other actions, parted by commas", collect)
    .option("--tools-succeed", "its tool calls must succeed")
    .option("--calls <json>", 'calls that it makes, such as [{"name":"refund","arguments":{"id":"7"}}]')
    .option("--avoid-calls <json>", "calls that are known to fail")
    .addOption(new Option("--set <checks...>", "switch these on").choices(SWITCHES))
    .addOption(
      new Option("--clear <fields...>", "remove these").choices(["history", "guard", "reference", ...CHECK_NAMES]),
    )
    .option("--revision <revision>", "refuse the edit if the task has changed since `task show` gave this");

export function editOf({ input, revision, set = [], clear = [], ...options }: EditOptions): TaskEdit {
  const given = new Map<string, unknown>(Object.entries(options).map(([name, value]) => [plainName(name), value]));
  for (const name of ["tools_called", "tools_not_called", "may_call"])
    if (given.has(name)) given.set(name, String(given.get(name)));
  for (const name of set) given.set(name, true);
  for (const name of clear) given.set(name, null);
  const checks = CHECK_NAMES.filter((name) => given.has(name)).map((name) => [name, given.get(name)]);
  const reference = clear.includes("reference") ? null : options.reference;
  const guard = clear.includes("guard") ? false : options.guard;
  const history = clear.includes("history") ? [] : options.history;
  if ([input, history, guard, reference].every((field) => field === undefined) && checks.length === 0) {
    throw new Error("say what to change; `spanwheel task edit --help` lists the options");
  }
  return { input, history, guard, reference, revision, expect: Object.fromEntries(checks) };
}
