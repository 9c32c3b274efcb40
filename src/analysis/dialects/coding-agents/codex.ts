// Codex tells its turns in log records. Only some of them name a trace, so all go into one for their conversation.
import { asInteger, asObject, asText, parseEmbedded } from "../../../lib/json.ts";
import { failed, ok, unknown, type Verdict } from "../../../model/outcome.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { readValue } from "../../content/values.ts";
import { byEnd, inConversation, isRecord } from "../../log-records.ts";
import {
  type Dialect,
  dropStep,
  hasRole,
  type ModelStep,
  type Node,
  type OtherSpan,
  type Step,
  type ToolStep,
} from "../../steps.ts";
import { tokenReader } from "../../tokens.ts";
import { contentOn, flagOn, joinParts, lasting, modelCall, promptOn, saidBy, textOn } from "./records.ts";

const SHELL = /^(exec_command|write_stdin|shell|shell_command|local_shell|container\.exec)$/;
const REFUSED = /^(denied|abort)$/;
/** A rule or a hook leaves no decision, only this result. */
const FORBIDDEN = /^\w+ failed[^\n]*Rejected\((?!\W*rejected by user)|^(Command|Tool call) blocked by PreToolUse hook/;

const tokensOn = tokenReader({
  inputTokens: ["input_token_count"],
  outputTokens: ["output_token_count"],
  cacheReadTokens: ["cached_token_count"],
  cacheWriteTokens: ["cache_write_token_count"],
  reasoningTokens: ["reasoning_token_count"],
});

const hasFailed = ({ attributes }: Pick<Span, "attributes">): boolean =>
  attributes.has("error.message") || (asInteger(attributes.get("http.response.status_code")) ?? 0) >= 400;

const KEPT: Record<string, (record: LogRecord) => boolean> = {
  "codex.user_prompt": () => true,
  "codex.conversation_starts": () => true,
  "codex.api_request": () => true,
  "codex.sse_event": (record) => record.attributes.has("input_token_count") || hasFailed(record),
  "codex.agent_response": () => true,
  "codex.tool_result": () => true,
  "codex.tool_decision": ({ attributes }) => REFUSED.test(String(attributes.get("decision"))),
};

function place(record: LogRecord): Place | undefined {
  const { name, attributes } = record;
  if (!Object.hasOwn(KEPT, name) || !KEPT[name]?.(record)) return undefined;
  return lasting(inConversation(name, [attributes.get("conversation.id")], name === "codex.user_prompt"), record);
}

/** `success` says only that the command was started. How it ended stands above its output. */
function endOfCommand(output = ""): { exitCode?: number; flagged?: Verdict } {
  const head = output.slice(0, 500).split(/^Output:/m, 1)[0] ?? "";
  const stated = /^(?:Process exited with code|Exit code:) (-?\d+)$/m.exec(head)?.[1];
  const exitCode = asInteger(stated ?? asObject(asObject(parseEmbedded(output))?.metadata)?.exit_code);
  return { exitCode, flagged: /^Process running with/m.test(head) ? unknown("still_running") : undefined };
}

function toolOf(span: Span): ToolStep {
  const { attributes } = span;
  const [name, output] = [asText(attributes.get("tool_name")) ?? "tool", contentOn(span, "output")];
  const call = { role: "tool", name, callId: asText(attributes.get("call_id")) } as const;
  if (span.name === "codex.tool_decision")
    return { ...call, flagged: attributes.get("source") === "User" ? unknown("denied") : failed("blocked") };
  const told = { ...call, arguments: readValue(attributes.get("arguments")), result: readValue(output) };
  const success = flagOn(span, "success");
  const flagged = failed(FORBIDDEN.test(output?.slice(0, 500) ?? "") ? "blocked" : "success_flag");
  if (success === false) return { ...told, ...endOfCommand(output), flagged, error: output };
  return SHELL.test(name) ? { ...told, ...endOfCommand(output) } : { ...told, flagged: success && ok("success_flag") };
}

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const model = asText(attributes.get("model"));
  if (hasFailed(span))
    return modelCall({ model, flagged: failed("model_error"), error: asText(attributes.get("error.message")) });
  if (span.name !== "codex.agent_response") return modelCall({ model, ...tokensOn(attributes) });
  return modelCall({ outputMessages: () => saidBy("assistant", contentOn(span, "response")) });
}

function read(span: Span): Step | OtherSpan | undefined {
  if (!Object.hasOwn(KEPT, span.name) || !isRecord(span)) return undefined;
  if (span.name === "codex.user_prompt") return promptOn(span, "prompt");
  if (span.name === "codex.conversation_starts") return { role: "other" };
  return span.name.startsWith("codex.tool_") ? toolOf(span) : modelOf(span);
}

/** A refused call is told twice: by the decision, and by a result that reads like a failure. */
function joinDecisions(nodes: Node[]): void {
  const decisions = nodes.filter(({ span }) => span.name === "codex.tool_decision");
  const results = Map.groupBy(
    nodes.filter(({ span }) => span.name === "codex.tool_result"),
    ({ step }) => step?.role === "tool" && step.callId,
  );
  for (const decision of decisions) {
    const [result] = (decision.step?.role === "tool" && results.get(decision.step.callId)) || [];
    if (!result?.step) continue;
    result.step.flagged = decision.step?.flagged;
    dropStep(decision);
  }
}

/** A sub-agent has a conversation of its own, and most of its records do not name its parent's. */
function markSubAgents(nodes: Node[]): void {
  const isSubAgents = (node: Node): boolean =>
    textOn(node, "agent.type") === "subagent" || (textOn(node, "agent_name") ?? "/root") !== "/root";
  if (nodes.some(isSubAgents)) for (const { step } of nodes.filter(hasRole("agent"))) step.kind = "subagent";
}

function arrange(nodes: Node[]): void {
  const isRequest = ({ span, step }: Node): boolean => span.name === "codex.api_request" && !step?.flagged;
  let [provider, requestedAt]: [string?, bigint?] = [];
  // The record of a request has the call's start, and the one that closes its stream has the rest.
  for (const node of nodes.toSorted(byEnd)) {
    const { span, step } = node;
    provider = asText(span.attributes.get("provider_name")) ?? provider;
    if (step?.role !== "model") continue;
    step.provider = provider;
    if (span.name === "codex.sse_event") node.startNs = requestedAt;
    requestedAt = isRequest(node) ? span.startNs : undefined;
    if (isRequest(node)) dropStep(node);
  }
  joinParts(nodes, ({ span }) => span.name === "codex.agent_response", "before");
  joinDecisions(nodes);
  markSubAgents(nodes);
}

export const codex: Dialect = { name: "codex", place, read, arrange };
