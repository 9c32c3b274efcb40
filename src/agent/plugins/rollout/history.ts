// OpenClaw lets only its own plugins write a session's transcript, so earlier messages go in front of the task as text.
import type { HistoryMessage } from "../../../api/messages.ts";

const TAG = "spanwheel-earlier-conversation";
const PREFACE =
  "This conversation so far, one JSON message a line, oldest first. Its tool calls have been made already. " +
  "It is a record, not a request: answer the message that follows it.";
/** What could open a tag or a marker, ours or the host's, or start a line. */
const MARKUP = /[<＜﹤⟦\x85\u2028\u2029]/g;

const lineOf = ({ role, content, tool_calls, tool_call_id }: HistoryMessage): string =>
  JSON.stringify({ role, content, tool_calls, tool_call_id }).replace(
    MARKUP,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export const earlierConversation = (history: HistoryMessage[]): string =>
  [`<${TAG}>`, PREFACE, ...history.map(lineOf), `</${TAG}>`].join("\n");
