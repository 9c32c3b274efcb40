// A task's history with each call beside its result, as people read and edit it.
import type { HistoryMessage } from "../../api/messages.ts";

export interface PastCall {
  name: string;
  /** JSON, as text. */
  arguments: string;
  result: string;
}

export interface PastMessage {
  role: "user" | "assistant";
  text: string;
  calls: PastCall[];
}

export function pastOf(history: HistoryMessage[]): PastMessage[] {
  const results = new Map(history.map(({ tool_call_id, content }) => [tool_call_id, content]));
  return history.flatMap(({ role, content, tool_calls = [] }) => {
    const calls = tool_calls.map(({ id, function: call }) => ({ ...call, result: results.get(id) ?? "" }));
    return role === "tool" ? [] : { role, text: content ?? "", calls };
  });
}

/** The service numbers the calls anew, so these ids only tie each to its result. */
export const historyOf = (past: PastMessage[]): HistoryMessage[] =>
  past.flatMap(({ role, text, calls }, at): HistoryMessage[] => {
    const made = calls.map(({ result, name, arguments: given }, place) => ({
      call: { id: `${at}-${place}`, type: "function" as const, function: { name, arguments: given } },
      result,
    }));
    return [
      { role, content: text || null, ...(made.length > 0 && { tool_calls: made.map(({ call }) => call) }) },
      ...made.map(({ call, result }): HistoryMessage => ({ role: "tool", content: result, tool_call_id: call.id })),
    ];
  });
