import type { Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import { truncate } from "../../../lib/text.ts";

const MAX_TEXT = 6000;
const MAX_VALUE = 600;
const MAX_CALLS = 30;
const MAX_EARLIER_MESSAGES = 30;

const brief = (value: unknown): string | undefined =>
  value === undefined || value === null
    ? undefined
    : truncate(typeof value === "string" ? value : JSON.stringify(value), MAX_VALUE);

/** A run as a model reads it. As JSON, nothing that the agent wrote can pose as the text around it. */
export function transcriptOf({ input, history, reference }: Task, { output, error, tool_calls }: Run): object {
  const calls = tool_calls?.slice(-MAX_CALLS).map((call) => ({
    tool: call.name,
    arguments: brief(call.arguments),
    outcome: call.unrecorded ? "not run, as no recording answers it" : call.outcome,
    result: brief(call.result),
    error: brief(call.error),
  }));
  const earlier = history?.slice(-MAX_EARLIER_MESSAGES).map(({ role, content, tool_calls: asked }) => ({
    role,
    content: brief(content),
    tool_calls: brief(asked?.map((call) => call.function)),
  }));
  return {
    earlier_conversation: earlier?.length ? earlier : undefined,
    request: truncate(input, MAX_TEXT),
    reference: reference ? truncate(reference, MAX_TEXT) : undefined,
    earlier_tool_calls_left_out:
      tool_calls && tool_calls.length > MAX_CALLS ? tool_calls.length - MAX_CALLS : undefined,
    tool_calls: calls ?? "not observed",
    answer: output && truncate(output, MAX_TEXT),
    error: brief(error),
  };
}
