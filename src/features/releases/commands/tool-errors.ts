import type { ToolStatistics } from "../../../api/statistics.ts";
import { dim, oneLine } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";

const MAX_SHOWN = 20;
const MAX_MESSAGE_LENGTH = 160;

export type ToolError = ToolStatistics["errors"][number] & { tool: string };

const callsIn = (errors: ToolError[]): number => errors.reduce((sum, { count }) => sum + count, 0);
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A headline, then each kind with the tools that it befell and one real message. */
export function errorLines(errors: ToolError[]): string[] {
  if (errors.length === 0) return [];
  const kinds = [...Map.groupBy(errors, ({ kind }) => kind)].sort(([, a], [, b]) => callsIn(b) - callsIn(a));
  const width = String(callsIn(errors)).length;
  const lines = kinds.slice(0, MAX_SHOWN).flatMap(([kind, ofKind]) => {
    const tools = ofKind.map(({ tool, count }) => (ofKind.length > 1 ? `${tool} ${count}` : tool)).join(", ");
    const [example] = ofKind.flatMap(({ examples = [] }) => examples);
    const notes = [example?.message && truncate(oneLine(example.message), MAX_MESSAGE_LENGTH), example?.trajectory_id];
    return [
      `${String(callsIn(ofKind)).padStart(width)}  ${oneLine(kind)}  ${dim(`(${truncate(oneLine(tools), MAX_MESSAGE_LENGTH)})`)}`,
      ...notes.flatMap((note) => (note ? `${" ".repeat(width)}    ${dim(note)}` : [])),
    ];
  });
  const rest = kinds.slice(MAX_SHOWN).flatMap(([, ofKind]) => ofKind);
  if (rest.length > 0)
    lines.push(
      `${String(callsIn(rest)).padStart(width)}  in ${counted(kinds.length - MAX_SHOWN, "more kind")}; see --json`,
    );
  return [`${counted(callsIn(errors), "failed call")} in ${counted(kinds.length, "kind")}`, ...lines];
}
