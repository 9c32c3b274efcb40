import type { HistoryMessage } from "../../../api/messages.ts";
import type { TaskList, TaskReport, TaskView } from "../../../api/tasks.ts";
import { type Fact, factLines, oneLine, quoted, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { SPLITS } from "../../../model/tasks.ts";

const describeSplits = (splits: TaskReport["splits"]): string =>
  `Tasks: ${SPLITS.map((split) => `${splits[split]} ${split}`).join(", ")}.`;

export function describeTaskReport(report: TaskReport & { ignored_fields?: string[] }): string {
  const { added, updated, unchanged, left_out, ignored_fields = [], splits } = report;
  return [
    `${added} added, ${updated} updated, ${unchanged} unchanged.`,
    ...left_out.map(({ count, message }) => `${count} left out: ${message}.`),
    ...(ignored_fields.length > 0
      ? [oneLine(`Columns or keys that were not used: ${ignored_fields.join(", ")}.`)]
      : []),
    describeSplits(splits),
  ].join("\n");
}

function describeOrigin({ origin, guard }: TaskView): string {
  const { faults = [], findings = [] } = origin.type === "mined" ? origin : {};
  const marks = new Set([
    ...faults,
    ...findings.filter((id) => !id.startsWith("tool_error")),
    ...(guard ? ["guard"] : []),
  ]);
  return marks.size > 0 ? `${origin.type} (${[...marks].join(", ")})` : origin.type;
}

function describeMessage({ role, content, tool_calls = [] }: HistoryMessage): string {
  const calls = tool_calls.map(({ function: call }) => `${call.name}(${call.arguments})`);
  return `${role}: ${[content, ...calls].filter(Boolean).join(" ")}`;
}

export function describeTask(task: TaskView): string {
  const { id, split, group, revision, input, expect, reference } = task;
  const history = task.history.map(describeMessage).join("\n");
  const checks = Object.entries(expect ?? {}).map(([name, value]): Fact => [name, JSON.stringify(value)]);
  const facts = Object.entries({ id, split, group, origin: describeOrigin(task), revision });
  const texts = Object.entries({ history, input, reference }).flatMap(([name, text]) =>
    text ? [name, quoted(text)] : [],
  );
  return [...factLines([...facts, ...checks], 16), ...texts].join("\n");
}

export function describeTaskList({ items, splits }: TaskList): string {
  if (items.length === 0) return describeSplits(splits);
  const rows = items.map((task) => [
    task.id,
    task.split,
    describeOrigin(task),
    [...Object.keys(task.expect ?? {}), ...(task.reference ? ["reference"] : [])].join(", ") || null,
    truncate(task.input, 60),
  ]);
  return `${table(["ID", "SPLIT", "ORIGIN", "CHECKS", "INPUT"], rows)}\n${describeSplits(splits)}`;
}
