import { asText, type JsonObject } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { flattenedList } from "../content/flattened.ts";
import { type Message, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { AgentStep, Dialect, ModelStep, OtherSpan, Step, ToolStep } from "../steps.ts";
import { prefixed, tokenReader } from "../tokens.ts";
import { readDefinitions, readModel, readStep } from "./genai.ts";
import { otherSpanOf } from "./other-spans.ts";
import { withToolMessage } from "./tool-message.ts";

const counts = (names: string): string[] => prefixed("llm.token_count.", names);
const tokensOn = tokenReader({
  inputTokens: counts("prompt"),
  outputTokens: counts("completion"),
  cacheReadTokens: counts("prompt_details.cache_read prompt_details.cache_input"),
  cacheWriteTokens: counts("prompt_details.cache_write"),
  reasoningTokens: counts("completion_details.reasoning"),
  total: counts("total"),
});

/** What the library writes in place of content that it was told to hide. */
const shown = (value: unknown): unknown => (value === "__REDACTED__" ? undefined : value);
const rawOf = ({ attributes }: Span, side: string): unknown => shown(attributes.get(`${side}.value`));

const chatShape = (fields: JsonObject): JsonObject => ({
  role: fields["message.role"],
  name: fields["message.name"],
  tool_call_id: fields["message.tool_call_id"],
  content:
    shown(fields["message.content"]) ??
    flattenedList(fields, "message.contents").map((part) => ({
      type: part["message_content.type"],
      text: shown(part["message_content.text"]),
    })),
  tool_calls: flattenedList(fields, "message.tool_calls").map((call) => ({
    id: call["tool_call.id"],
    name: call["tool_call.function.name"],
    arguments: call["tool_call.function.arguments"],
  })),
});

/** The flattened messages fall to the attribute limit, and under LangChain lack call ids and error flags. */
function messagesOf(span: Span, side: "input" | "output"): Message[] | undefined {
  const raw = (): Message[] | undefined => readMessages(rawOf(span, side));
  const flat = (): Message[] | undefined =>
    readMessages(flattenedList(span.attributes, `llm.${side}_messages`).map(chatShape));
  if (span.hasDropped) return raw() ?? (side === "output" ? flat() : undefined);
  if (span.scope.name.endsWith("langchain")) return raw() ?? flat();
  return flat() ?? readMessages(rawOf(span, side), side === "input" ? "user" : "assistant");
}

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const step = readModel(span);
  return {
    ...step,
    finishReason:
      asText(attributes.get("llm.finish_reason")) ?? step.finishReason ?? finishReasonIn(rawOf(span, "output")),
    provider: asText(attributes.get("llm.provider") ?? attributes.get("llm.system")) ?? step.provider,
    model: asText(attributes.get("llm.model_name")) ?? step.model,
    ...tokensOn(attributes),
    inputMessages: () => messagesOf(span, "input") ?? step.inputMessages(),
    outputMessages: () => messagesOf(span, "output") ?? step.outputMessages(),
    toolDefinitions() {
      const schemas = flattenedList(attributes, "llm.tools").map((tool) => tool["tool.json_schema"]);
      return schemas.length > 0 ? readDefinitions(schemas) : step.toolDefinitions?.();
    },
  };
}

function agentOf(span: Span, kind: "run" | "chain"): AgentStep {
  const { attributes } = span;
  const hasInput = attributes.has("input.value");
  // A graph node is marked CHAIN, or AGENT when its name holds that word.
  const isNode = asText(attributes.get("metadata"))?.includes('"langgraph_node"') || (kind === "chain" && !hasInput);
  return {
    role: "agent",
    ...tokensOn(attributes),
    model: asText(attributes.get("llm.model_name")),
    markedAs: isNode ? "node" : kind,
    name: asText(attributes.get("agent.name")) ?? (hasInput ? span.name : undefined),
    inputMessages: () => readMessages(rawOf(span, "input"), "user"),
    outputMessages: () => readMessages(rawOf(span, "output"), "assistant"),
  };
}

const toolOf = (span: Span): ToolStep =>
  withToolMessage(span, {
    role: "tool",
    name: asText(span.attributes.get("tool.name")) ?? span.name,
    // The OpenAI Agents SDK runs a call to transfer_to_x as a hand-off.
    isUnnamed: span.name.startsWith("handoff") && !span.attributes.has("tool.name"),
    callId: asText(span.attributes.get("tool.id") ?? span.attributes.get("tool_call.id")),
    arguments: readValue(rawOf(span, "input")),
    result: readValue(rawOf(span, "output")),
  });

function stepOf(span: Span, kind: string): Step | undefined {
  if (kind === "LLM") return modelOf(span);
  if (kind === "TOOL") return span.name.startsWith("execute_tool (merged") ? undefined : toolOf(span);
  return kind === "AGENT" || kind === "CHAIN" ? agentOf(span, kind === "AGENT" ? "run" : "chain") : undefined;
}

function read(span: Span): Step | OtherSpan | undefined {
  const kind = asText(span.attributes.get("openinference.span.kind"))?.toUpperCase();
  if (kind === undefined) return undefined;
  // OpenInference's processors add their attributes to spans that already follow the GenAI conventions.
  const step = (kind === "LLM" || kind === "TOOL" ? undefined : readStep(span)) ?? stepOf(span, kind);
  return step ? Object.assign(step, { okMeansReturned: true }) : otherSpanOf(kind);
}

export const openInference: Dialect = { name: "openinference", read };
