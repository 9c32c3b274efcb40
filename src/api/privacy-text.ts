// What erasure and applying the content policies did, as the command and the UI tell it.
import type { LedgerEntry } from "./ledger.ts";
import type { Applied } from "./privacy.ts";

const NOUNS = {
  traces: "traces",
  feedback: "feedback",
  memories: "memories",
  lessons: "lessons",
  tasks: "tasks",
  other_records: "other records",
} as const;

export function describeApplied(applied: Applied, isDone: boolean): string {
  const { repeated_tasks, served_lessons } = applied;
  const counts = (Object.keys(NOUNS) as (keyof typeof NOUNS)[]).filter((key) => applied[key] > 0);
  const listed = counts.map((key) => `${NOUNS[key]}: ${applied[key]}`).join(", ");
  return [
    listed ? `${isDone ? "Changed" : "To change"}: ${listed}.` : "Nothing that is stored needs changing.",
    repeated_tasks > 0 && `Tasks ${isDone ? "removed" : "to remove"}, as they then repeat another: ${repeated_tasks}.`,
    served_lessons.length > 0 && `Served lessons stay until a release retires them: ${served_lessons.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeLearner({ id, kind, name, created_at, models }: LedgerEntry): string {
  const names = models.map((model) => model.name).join(", ");
  if (names) return `The model ${names} learned from this, in ${id}, and cannot unlearn it. Train it again.`;
  return kind === "export"
    ? `The export ${id} (${name}, ${created_at.slice(0, 10)}) holds some of this. Delete its file.`
    : `The training ${id} was given some of this, and has proposed no model. Erasure cancels it.`;
}
