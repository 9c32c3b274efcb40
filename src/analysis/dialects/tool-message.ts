import { asObject, asText } from "../../lib/json.ts";
import { failed } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { latestRound, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { ToolStep } from "../steps.ts";

/** Under LangChain a tool span's output is a ToolMessage, which holds the result, the call's id and an error flag. */
export function withToolMessage({ scope }: Span, step: ToolStep): ToolStep {
  const [reply, ...others] = latestRound(readMessages(asObject(step.result))).replies;
  if (reply?.id === undefined || others.length > 0) {
    // A tool that was called directly returns no message, and LangChain reports its value as { output }.
    const { output } = asObject(step.result) ?? {};
    const isWrapped = scope.name.endsWith("langchain") && Object.keys(asObject(step.result) ?? {}).join() === "output";
    return isWrapped ? { ...step, result: readValue(output) } : step;
  }
  const result = reply.result();
  return {
    ...step,
    name: reply.name ?? step.name,
    isUnnamed: step.isUnnamed && reply.name === undefined,
    callId: reply.id,
    result,
    flagged: reply.isError ? failed("error_flag") : undefined,
    error: reply.isError ? asText(result) : step.error,
  };
}
