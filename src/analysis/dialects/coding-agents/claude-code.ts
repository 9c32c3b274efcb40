// Claude Code's spans: interaction > llm_request and tool > blocked_on_user and execution.
// Its log records add the answer and whole arguments, and make turns alone where spans are switched off.

import { asText } from "../../../lib/json.ts";
import { failed, ok, unknown, type Verdict } from "../../../model/outcome.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { readValue } from "../../content/values.ts";
import { fillIn } from "../../duplicate-calls.ts";
import { inConversation, isRecord } from "../../log-records.ts";
import { errorMessageOf } from "../../span-outcome.ts";
import type { Dialect, ModelStep, OtherSpan, Step, ToolStep } from "../../steps.ts";
import { dropStep, hasRole, isAside, type Node } from "../../steps.ts";
import { tokenReader } from "../../tokens.ts";
import { readAgent, readModel, readTool } from "../genai.ts";
import {
  adopt,
  agentRun,
  contentOn,
  flagOn,
  inItsSpan,
  joinByKey,
  joinParts,
  lanesOf,
  lasting,
  modelCall,
  promptOn,
  saidBy,
  taskIn,
  textOn,
} from "./records.ts";

const tokensOn = tokenReader({
  inputTokens: ["input_tokens"],
  outputTokens: ["output_tokens"],
  cacheReadTokens: ["cache_read_tokens"],
  cacheWriteTokens: ["cache_creation_tokens"],
});

/** Whom a model call is for. All else is for a title, a summary, a suggestion or the like. */
const CONVERSING = /^(sdk|repl_main_thread|agent[.:])/;
const SUB_AGENT_END = "claude_code.subagent_completed";

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const source = asText(attributes.get("query_source") ?? attributes.get("query_source_safe"));
  const step = readModel(span);
  return {
    ...step,
    ...tokensOn(attributes, { cache: attributes.has("input_tokens") }),
    model: step.model ?? asText(attributes.get("model")),
    finishReason: step.finishReason ?? asText(attributes.get("stop_reason")),
    isAside: source === undefined ? undefined : !CONVERSING.test(source),
    flagged:
      attributes.get("success") === false || span.name === "claude_code.api_error" ? failed("model_error") : undefined,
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
    arguments:
      readValue(attributes.get("tool_input")) ??
      step.arguments ??
      (command ? { command } : file_path ? { file_path } : undefined),
    result: step.result ?? shown?.get("output") ?? shown?.get("content"),
  };
}

const refusalOn = ({ attributes }: Span): Verdict =>
  String(attributes.get("source")).startsWith("user_") ? unknown("denied") : failed("blocked");

/** A stage of a tool call: asking for permission, or running. */
function stageOf(span: Span): OtherSpan {
  const { attributes } = span;
  if (attributes.get("decision") === "reject") return { role: "other", flagged: refusalOn(span) };
  if (!/^claude_code\.tool(\.execution|_result)$/.test(span.name)) return { role: "other" };
  const success = span.status === "error" ? false : flagOn(span, "success");
  const flagged = success === undefined ? undefined : success ? ok("success_flag") : failed("success_flag");
  return { role: "other", flagged, error: asText(attributes.get("error")) ?? errorMessageOf(span, undefined) };
}

function reportedTool(span: Span): ToolStep {
  const { flagged, error } = stageOf(span);
  return { ...toolOf(span), flagged, error };
}

const RECORDS: Record<string, (span: Span) => Step | OtherSpan> = {
  "claude_code.user_prompt": (span) => promptOn(span, "prompt"),
  "claude_code.api_request": modelOf,
  "claude_code.api_error": modelOf,
  "claude_code.assistant_response": (span) =>
    modelCall({ outputMessages: () => saidBy("assistant", contentOn(span, "response")) }),
  "claude_code.tool_result": reportedTool,
  "claude_code.tool_decision": reportedTool,
  [SUB_AGENT_END]: () => ({ role: "other" }),
};

function place(record: LogRecord): Place | undefined {
  const { body: name, attributes } = record;
  if (typeof name !== "string" || !Object.hasOwn(RECORDS, name)) return undefined;
  if (name === "claude_code.tool_decision" && attributes.get("decision") !== "reject") return undefined;
  const ids = [attributes.get("session.id"), attributes.get("prompt.id")];
  return lasting(inItsSpan(name, record) ?? inConversation(name, ids, name === "claude_code.user_prompt"), record);
}

function read(span: Span): Step | OtherSpan | undefined {
  if (!span.name.startsWith("claude_code.")) return undefined;
  if (isRecord(span)) return RECORDS[span.name]?.(span);
  if (span.name === "claude_code.llm_request") return modelOf(span);
  if (span.name === "claude_code.tool") return toolOf(span);
  if (span.name !== "claude_code.interaction") return stageOf(span);
  return { ...readAgent(span), inputMessages: promptOn(span, "user_prompt").inputMessages };
}

const isAnswer = ({ span }: Node): boolean => span.name === "claude_code.assistant_response";

/** A proxy may give no request id. */
function keyOf({ span, step }: Node): string | undefined {
  if (step?.role !== "model") return step?.role === "tool" ? step.callId : undefined;
  return asText(span.attributes.get("request_id")) ?? `${step.inputTokens} in, ${step.outputTokens} out`;
}

function joinRecords(nodes: Node[]): void {
  for (const prompt of nodes.filter(({ span }) => span.name === "claude_code.user_prompt" && span.parentSpanId)) {
    if (prompt.parent?.step?.role === "agent") fillIn(prompt.parent, prompt);
    else dropStep(prompt);
  }
  const calls = nodes.filter((node) => !isAnswer(node));
  // A span shows a command or a path alone.
  const reported = Map.groupBy(calls.filter(hasRole("tool")), keyOf);
  for (const { step } of calls.filter(hasRole("tool")))
    step.arguments =
      reported.get(step.callId ?? "")?.find(({ span }) => isRecord(span))?.step.arguments ?? step.arguments;
  joinByKey(calls, keyOf);
  const models = Map.groupBy(calls.filter(hasRole("model")), keyOf);
  for (const answer of nodes.filter(isAnswer)) {
    const [call] = models.get(asText(answer.span.attributes.get("request_id"))) ?? [];
    if (call) fillIn(call, answer);
  }
  for (const lane of lanesOf(nodes, "agent_id")) {
    const conversing = lane.filter((node) => !isAside(node));
    for (const answer of lane.filter(isAnswer))
      if (!CONVERSING.test(textOn(answer, "query_source") ?? "sdk")) dropStep(answer);
    joinParts(conversing, isAnswer, "before");
  }
}

/** A sub-agent's calls carry its id. They lie in the span that runs its tool, or beside the record of its end. */
function findSubAgents(nodes: Node[]): void {
  for (const [id, own] of Map.groupBy(nodes, (node) => textOn(node, "agent_id"))) {
    if (id === undefined) continue;
    const end = own.find(({ span }) => span.name === SUB_AGENT_END);
    const run = own.find(({ step, parent }) => step && parent?.span.name === "claude_code.tool.execution")?.parent;
    const [agent, tool] = [run ?? end, run?.parent];
    if (!agent) {
      for (const { step } of own.filter(hasRole("model"))) step.isAside = true;
      continue;
    }
    const name = (tool && textOn(tool, "subagent_type")) ?? (end && textOn(end, "agent_type"));
    agent.step = agentRun({ name, inputMessages: () => taskIn(tool) });
    adopt(agent, own);
  }
}

/** How a tool call ended is on the spans below it. */
function arrange(nodes: Node[]): void {
  for (const { step, children } of nodes.filter(hasRole("tool"))) {
    const { flagged, error } = children.find(({ other }) => other?.flagged)?.other ?? step;
    Object.assign(step, { flagged, error });
    // A command that exits with any other code is reported as a failure.
    if (flagged?.outcome === "ok" && step.name === "Bash") step.exitCode = 0;
  }
  joinRecords(nodes);
  findSubAgents(nodes);
}

export const claudeCode: Dialect = { name: "claude-code", place, read, arrange };
