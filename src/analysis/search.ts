// One full-text index serves both search and the filters on tool calls and labels, which are indexed as made-up words.

import { hash } from "node:crypto";
import type { Trajectory, TurnFilter } from "../api/turns.ts";
import { memoize } from "../lib/memoize.ts";
import { storable } from "../lib/text.ts";
import { spacedByCharacter, wordsOf } from "../lib/words.ts";
import type { Outcome } from "../model/outcome.ts";
import { personOf } from "../model/users.ts";

const MAX_MESSAGE_CHARACTERS = 16_000;
const MAX_CALL_CHARACTERS = 2_000;
const MAX_TURN_CHARACTERS = 200_000;
const MAX_QUERY_WORDS = 32;

export type CallSummary = [
  tool: string,
  outcome: Outcome,
  durationMs: number | null,
  errorKind?: string,
  message?: string | null,
];

type CallFilter = Pick<TurnFilter, "tool" | "tool_outcome" | "error_kind">;

const MAX_REMEMBERED_TOOLS = 2_000;

const LABELS = ["user_id", "model", "prompt_hash"] as const;
type LabelFilter = { [Name in (typeof LABELS)[number]]?: string | null };

const madeUpWord = (description: string): string => `zz${hash("sha256", description).slice(0, 16)}`;

/** The words that mark turns with these labels. */
export const labelWords = (labels: LabelFilter): string[] =>
  LABELS.flatMap((name) => (labels[name] ? madeUpWord(`\0${name}\0${labels[name]}`) : []));

/** The word that marks turns holding a call like this. */
export function callWord({ tool = "", tool_outcome, error_kind = "" }: CallFilter): string {
  return madeUpWord(`${tool}\n${error_kind ? "failed" : (tool_outcome ?? "")}\n${error_kind}`);
}

const wordsByOutcome = memoize((tool): Record<Outcome, string> => {
  const words = (tool_outcome: Outcome): string =>
    [{ tool }, { tool_outcome }, { tool, tool_outcome }].map(callWord).join(" ");
  return { ok: words("ok"), failed: words("failed"), unknown: words("unknown") };
}, MAX_REMEMBERED_TOOLS);

function leavesOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "").slice(0, MAX_CALL_CHARACTERS);
  let text = "";
  for (const child of Object.values(value)) {
    if (text.length >= MAX_CALL_CHARACTERS) break;
    text += ` ${leavesOf(child)}`;
  }
  return text;
}

export function searchTextOf(trajectory: Trajectory, calls: CallSummary[]): string {
  const { user_id, channel } = trajectory;
  const marks = new Set([...labelWords(trajectory), ...labelWords({ user_id: user_id && personOf(channel, user_id) })]);
  for (const [tool, tool_outcome, , error_kind] of calls) {
    marks.add(wordsByOutcome(tool)[tool_outcome]);
    if (error_kind) marks.add(callWord({ error_kind })).add(callWord({ tool, error_kind }));
  }
  let text = [trajectory.input, trajectory.output, trajectory.error]
    .map((part) => part?.slice(0, MAX_MESSAGE_CHARACTERS))
    .join(" ");
  for (const call of trajectory.tool_calls) {
    if (text.length >= MAX_TURN_CHARACTERS) break;
    text += ` ${leavesOf(call.name)} ${leavesOf(call.error)} ${leavesOf(call.arguments)} ${leavesOf(call.result)}`;
  }
  return `${[...marks].join(" ")} ${storable(spacedByCharacter(text))}`;
}

export const queryWords = (query: string): string[] => wordsOf(spacedByCharacter(query)).slice(0, MAX_QUERY_WORDS);
