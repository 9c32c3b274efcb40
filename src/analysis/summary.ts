// What is kept of a turn beside its spans: enough to list, filter, search and count it.

import { type Trajectory, TurnHeadline } from "../api/turns.ts";
import { storable, truncate } from "../lib/text.ts";
import { type CallSummary, foldCalls, summariseCall } from "./call-summary.ts";
import { type Failure, type Findings, findingsIn } from "./findings/in-turn.ts";
import { marksOf, searchTextOf } from "./search.ts";

export const PREVIEW_LENGTH = 200;
const HEADLINE_FIELDS = TurnHeadline.keyof().options;

export interface TurnSummary extends TurnHeadline {
  model_call_count: number;
  calls: CallSummary[];
  /** Once the turn is stored, also those that depend on its feedback and on earlier turns. */
  findings: Findings;
  failures?: Failure[];
}

export interface IndexedTurn extends TurnSummary {
  search_text: string;
}

export const preview = (text: string | null): string | null => text && storable(truncate(text, PREVIEW_LENGTH));

/** Without `withText`, filters find the turn but search does not. */
export function indexTurn(trajectory: Trajectory, withText = true): IndexedTurn {
  const turn = {} as IndexedTurn;
  for (const field of HEADLINE_FIELDS) turn[field] = trajectory[field] as never;
  turn.input = preview(trajectory.input);
  turn.output = preview(trajectory.output);
  turn.model_call_count = trajectory.model_calls.length;
  const calls = trajectory.tool_calls.map(summariseCall);
  const { findings, failures } = findingsIn(trajectory, calls);
  turn.calls = foldCalls(calls);
  turn.findings = findings;
  turn.failures = failures;
  turn.search_text = withText ? `${marksOf(turn)} ${searchTextOf(trajectory)}` : marksOf(turn);
  return turn;
}
