// One full-text index serves both search and the filters on tool calls and labels, which are indexed as made-up words.

import { hash } from "node:crypto";
import type { TurnFilter } from "../api/turn-filter.ts";
import type { Trajectory, TurnHeadline } from "../api/turns.ts";
import { memoize } from "../lib/memoize.ts";
import { storable } from "../lib/text.ts";
import { spacedByCharacter, wordsOf } from "../lib/words.ts";
import type { Outcome } from "../model/outcome.ts";
import { personOf } from "../model/users.ts";
import type { CallSummary } from "./call-summary.ts";

/** Past this, a turn's text is mostly repeats, and only its distinct words go to the index. */
const LONG_TEXT = 200_000;
/** Currency signs, emoji and the like, which a tokeniser drops. */
const SYMBOL = /\$|[^\p{ASCII}\P{S}]/gu;
const MAY_HOLD_SYMBOL = /[$\u00a2-\uffff]/;
const MIN_ENCODED_LENGTH = 1000;

type CallFilter = Pick<TurnFilter, "tool" | "tool_outcome" | "error_kind">;

const MAX_REMEMBERED_TOOLS = 2_000;

const LABELS = ["user_id", "model", "prompt_hash"] as const;
type LabelFilter = { [Name in (typeof LABELS)[number]]?: string | null };

const madeUpWord = memoize((description) => `zz${hash("sha256", description).slice(0, 16)}`, MAX_REMEMBERED_TOOLS);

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

/** Each symbol becomes a word of its own. */
function spelt(text: string): string {
  if (!MAY_HOLD_SYMBOL.test(text)) return text;
  return spacedByCharacter(text)
    .replace(SYMBOL, (symbol) => ` zzu${symbol.codePointAt(0)?.toString(16)} `)
    .replaceAll("\ufe0f", "");
}

/** An image or a file in base64 has no words. */
const isEncoded = (text: string): boolean =>
  text.length >= MIN_ENCODED_LENGTH && !/[^\w+/=-]/.test(text.replace(/^data:[\w/+.-]{1,100};base64,/, ""));

function textIn(value: unknown): string {
  if (typeof value !== "object" || value === null) return isEncoded(String(value)) ? "" : String(value ?? "");
  let text = "";
  for (const child of Object.values(value)) text += ` ${textIn(child)}`;
  return text;
}

/** The words by which filters find a turn. */
export function marksOf(turn: TurnHeadline & { calls: CallSummary[] }): string {
  const { user_id, channel } = turn;
  const marks = new Set([...labelWords(turn), ...labelWords({ user_id: user_id && personOf(channel, user_id) })]);
  for (const [tool, tool_outcome, , error_kind] of turn.calls) {
    marks.add(wordsByOutcome(tool)[tool_outcome]);
    if (error_kind) marks.add(callWord({ error_kind })).add(callWord({ tool, error_kind }));
  }
  return [...marks].join(" ");
}

export function searchTextOf(trajectory: Trajectory): string {
  const { id, conversation_id, run_id, user_id, input, output, error } = trajectory;
  let text = textIn([id, conversation_id, run_id, user_id, input, output, error]);
  for (const call of trajectory.model_calls) text += textIn([call.output === output ? "" : call.output, call.error]);
  for (const call of trajectory.sub_agents) text += textIn([call.name, call.input, call.output, call.error]);
  for (const call of trajectory.tool_calls)
    text += textIn([call.name, call.call_id, call.error, call.arguments, call.result]);
  return text.length > LONG_TEXT ? [...new Set(wordsOf(spelt(text)))].join(" ") : storable(spelt(text));
}

/** A query of punctuation alone finds nothing, where no word at all would find every turn. */
export function queryWords(query: string): string[] {
  const words = wordsOf(spelt(query));
  return words.length === 0 && query.trim() ? [madeUpWord("nothing")] : words;
}
