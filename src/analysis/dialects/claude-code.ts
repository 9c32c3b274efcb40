// Claude Code's spans: interaction > llm_request and tool > blocked_on_user and execution.
import { asText } from "../../lib/json.ts";
import { failed, ok } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { readMessages } from "../content/messages.ts";
import { errorMessageOf } from "../span-outcome.ts";
import type { Dialect, ModelStep, OtherSpan, Step, ToolStep } from "../steps.ts";
import { hasRole, type Node } from "../steps.ts";
import { tokenReader } from "../tokens.ts";
import { readAgent, readModel, readTool } from "./genai.ts";

const tokensOn = tokenReader({
  inputTokens: ["input_tokens"],
  outputTokens: ["output_tokens"],
  cacheReadTokens: ["cache_read_tokens"],
  cacheWriteTokens: ["cache_creation_tokens"],
});

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const step = readModel(span);
  return {
    ...step,
    ...tokensOn(attributes, { cache: attributes.has("input_tokens") }),
    finishReason: step.finishReason ?? asText(attributes.get("stop_reason")),
    flagged: attributes.get("success") === false ? failed("model_error") : undefined,
    error: asText(attributes.get("error")),
  };
}

function toolOf(span: Span): ToolStep {
  const { attributes, events } = span;
  const step = readTool(span);
  const [command, file_path] = [attributes.get("full_command"), attributes.get("file_path")];
  const shown = events.findLast(({ name }) => name === "tool.output")?.attributes;
  return {
    ...step,
    name: asText(attributes.get("tool_name")) ?? step.name,
    callId: step.callId ?? asText(attributes.get("tool_use_id")),
    arguments: step.arguments ?? (command ? { command } : file_path ? { file_path } : undefined),
    result: step.result ?? shown?.get("output") ?? shown?.get("content"),
  };
}

/** A stage of a tool call: asking for permission, or running. */
function stageOf(span: Span): OtherSpan {
  const { attributes } = span;
  if (attributes.get("decision") === "reject") return { role: "other", flagged: failed("blocked") };
  if (span.name !== "claude_code.tool.execution") return { role: "other" };
  const success = span.status === "error" ? false : attributes.get("success");
  const flagged = success === undefined ? undefined : success ? ok("success_flag") : failed("success_flag");
  return { role: "other", flagged, error: asText(attributes.get("error")) ?? errorMessageOf(span, undefined) };
}

function read(span: Span): Step | OtherSpan | undefined {
  if (!span.name.startsWith("claude_code.")) return undefined;
  if (span.name === "claude_code.llm_request") return modelOf(span);
  if (span.name === "claude_code.tool") return toolOf(span);
  if (span.name !== "claude_code.interaction") return stageOf(span);
  const prompt = span.attributes.get("user_prompt");
  return {
    ...readAgent(span),
    inputMessages: () => (prompt === "<REDACTED>" ? undefined : readMessages(prompt, "user")),
  };
}

/** How a tool call ended is on the spans below it. */
function arrange(nodes: Node[]): void {
  for (const { step, children } of nodes.filter(hasRole("tool"))) {
    const { flagged, error } = children.find(({ other }) => other?.flagged)?.other ?? {};
    Object.assign(step, { flagged, error });
    // A command that exits with any other code is reported as a failure.
    if (flagged?.outcome === "ok" && step.name === "Bash") step.exitCode = 0;
  }
}

export const claudeCode: Dialect = { name: "claude-code", read, arrange };
