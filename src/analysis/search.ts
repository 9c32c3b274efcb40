// One full-text index serves both search and the filters on tool calls and labels, which are indexed as made-up words.

import { hash } from "node:crypto";
import { memoize } from "../lib/memoize.ts";
import { storable } from "../lib/text.ts";
import type { Outcome } from "../model/outcome.ts";
import { personOf } from "../model/users.ts";
import type { CallSummary } from "./summary.ts";
import type { Trajectory } from "./trajectory.ts";

const MAX_MESSAGE_CHARACTERS = 16_000;
const MAX_CALL_CHARACTERS = 2_000;
const MAX_TURN_CHARACTERS = 200_000;
const MAX_QUERY_WORDS = 32;

/** Chinese, Japanese and Thai put no spaces between words, so each character is indexed as one. */
const UNSPACED = /[\u0e01-\u0e30\u3040-\u30ff\u3400-\u9fff]/g;
const spaced = (text: string): string => text.replace(UNSPACED, " $& ");

export interface CallFilter {
  tool?: string;
  tool_outcome?: Outcome;
  error_kind?: string;
}

const MAX_REMEMBERED_TOOLS = 2_000;

const LABELS = ["user_id", "model", "prompt_hash"] as const;
export type LabelFilter = { [Name in (typeof LABELS)[number]]?: string | null };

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
  return `${[...marks].join(" ")} ${storable(spaced(text))}`;
}

/** Only letters and digits come through, so nothing that a user types is ever query syntax. */
export const queryWords = (query: string): string[] =>
  (spaced(query).match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).slice(0, MAX_QUERY_WORDS);
