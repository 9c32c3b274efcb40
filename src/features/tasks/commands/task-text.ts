import type { Origin, TaskList, TaskReport, TaskView } from "../../../api/tasks.ts";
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

const describeOrigin = (origin: Origin): string =>
  origin.type === "mined" && origin.faults.length > 0 ? `mined (${origin.faults.join(", ")})` : origin.type;

export function describeTask({ id, split, group, origin, revision, input, expect, reference }: TaskView): string {
  const checks = Object.entries(expect ?? {}).map(([name, value]): Fact => [name, JSON.stringify(value)]);
  const facts = Object.entries({ id, split, group, origin: describeOrigin(origin), revision });
  const texts = Object.entries({ input, reference }).flatMap(([name, text]) => (text ? [name, quoted(text)] : []));
  return [...factLines([...facts, ...checks], 16), ...texts].join("\n");
}

export function describeTaskList({ items, splits }: TaskList): string {
  if (items.length === 0) return describeSplits(splits);
  const rows = items.map(({ id, split, origin, expect, reference, input }) => [
    id,
    split,
    describeOrigin(origin),
    [...Object.keys(expect ?? {}), ...(reference ? ["reference"] : [])].join(", ") || null,
    truncate(input, 60),
  ]);
  return `${table(["ID", "SPLIT", "ORIGIN", "CHECKS", "INPUT"], rows)}\n${describeSplits(splits)}`;
}
