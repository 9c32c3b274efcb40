import type { JudgeReport, LiftReport, Memory } from "../../../api/memory.ts";
import type { Estimate } from "../../../lib/statistics.ts";
import { table } from "../../../lib/terminal/output.ts";
import type { Page } from "../../../storage/pages.ts";

const inWords = (name: string): string => name.replaceAll("_", " ");
const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;
const points = (share: number): string => `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`;
const withInterval = (value: Omit<Estimate, "n"> | null, format: (value: number) => string): string | null =>
  value && `${format(value.mean)} (${format(value.low)} to ${format(value.high)})`;

export function describeMemories({ items, next_cursor }: Page<Memory>): string {
  if (items.length === 0) return "No memories.";
  const rows = items.map(({ id, user_id, kind, created_at, content }) => [
    id,
    user_id,
    kind,
    created_at.slice(0, 10),
    content,
  ]);
  return (
    table(["ID", "USER", "KIND", "STORED", "TEXT"], rows) +
    (next_cursor ? `\nEarlier memories: --cursor ${next_cursor}` : "")
  );
}

export function describeLift({ from, holdout_rate, least_conversations, measures }: LiftReport): string {
  const side = (found: Estimate | null): string | null => found && `${percent(found.mean)} of ${found.n}`;
  const rows = measures.map(({ measure, served, holdout, lift, verdict }) => [
    inWords(measure),
    side(served),
    side(holdout),
    withInterval(lift, points),
    inWords(verdict),
  ]);
  const method = `Conversations since ${from.slice(0, 10)}; ${percent(holdout_rate)} are held out, and each side needs ${least_conversations}.`;
  return `${table(["MEASURE", "SERVED", "HOLDOUT", "LIFT IN POINTS (95%)", "VERDICT"], rows)}\n${method}`;
}

export function describeJudges({ items, least_turns }: JudgeReport): string {
  if (items.length === 0) return "No judge has scored a turn. Set a judge and judge_production with improve-settings.";
  const rows = items.map(({ judge, dimension, turns, agreement, correlation, verdict }) => [
    judge,
    dimension,
    turns,
    agreement === null ? null : percent(agreement),
    withInterval(correlation, (value) => value.toFixed(2)),
    inWords(verdict),
  ]);
  const method = `Turns with both a judge's score and real feedback; a dimension needs ${least_turns}.`;
  return `${table(["JUDGE", "DIMENSION", "TURNS", "AGREEMENT", "CORRELATION (95%)", "VERDICT"], rows)}\n${method}`;
}
