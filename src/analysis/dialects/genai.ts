import { asText, parseEmbedded } from "../../lib/json.ts";
import { EVALUATION_EVENT, GEN_AI, SPANWHEEL } from "../../model/attributes.ts";
import type { LogRecord, Place } from "../../otlp/logs.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { endOfHistory } from "../content/history-end.ts";
import { readInstructions, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import { CALL_DETAILS } from "../log-records.ts";
import { asCallWithEvent, isMessageEvent, isMessageRecord } from "../message-records.ts";
import type { AgentStep, Dialect, Exchange, ModelStep, OtherSpan, Step, ToolStep } from "../steps.ts";
import { tokenReader } from "../tokens.ts";
import { contentOf, finishReasonEvent, holderOf, inputEvents, outputEvent } from "./genai-events.ts";
import { otherSpanOf } from "./other-spans.ts";

const AGENT_OPERATIONS = new Set(["invoke_agent", "invoke_workflow"]);
const MODEL_OPERATIONS = new Set(["chat", "text_completion", "generate_content"]);
/** A workflow of such a name lasts for many turns. */
const SESSION = /(^|[^a-z])(session|conversation)$/i;
const tokensOn = tokenReader();

/** A list of definitions, of their JSON texts, or of bare names. */
export function readDefinitions(value: unknown): unknown[] | undefined {
  const list = parseEmbedded(value);
  if (!Array.isArray(list)) return undefined;
  return list.map(parseEmbedded).map((item) => (typeof item === "string" ? { type: "function", name: item } : item));
}

function exchangeOf(span: Span): Exchange {
  const { attributes } = span;
  return {
    inputMessages: () =>
      readMessages(contentOf(span, GEN_AI.inputMessages) ?? contentOf(span, "gen_ai.prompt"), "user") ??
      inputEvents(span),
    outputMessages: () =>
      readMessages(contentOf(span, GEN_AI.outputMessages) ?? contentOf(span, "gen_ai.completion"), "assistant") ??
      outputEvent(span),
    systemPrompt: () => readInstructions(contentOf(span, GEN_AI.systemInstructions)),
    toolDefinitions: () => readDefinitions(attributes.get(GEN_AI.toolDefinitions)),
    ...tokensOn(attributes),
    provider: asText(attributes.get(GEN_AI.provider) ?? attributes.get("gen_ai.system")),
    model: asText(attributes.get(GEN_AI.requestModel) ?? attributes.get(GEN_AI.responseModel)),
  };
}

function finishReasonOf(span: Span): string | undefined {
  const { attributes } = span;
  const stated = parseEmbedded(attributes.get(GEN_AI.finishReasons) ?? attributes.get("gen_ai.response.finish_reason"));
  return (
    asText(Array.isArray(stated) ? stated.at(-1) : stated) ??
    finishReasonEvent(span) ??
    finishReasonIn(contentOf(span, GEN_AI.outputMessages))
  );
}

// Other dialects start from these three readings and replace what they write differently.

export const readAgent = (span: Span): AgentStep => ({
  role: "agent",
  name: asText(span.attributes.get(GEN_AI.agentName)),
  ...exchangeOf(span),
});

export const readModel = (span: Span): ModelStep => ({
  role: "model",
  finishReason: finishReasonOf(span),
  responseId: asText(span.attributes.get(GEN_AI.responseId)),
  ...exchangeOf(span),
});

export const readTool = ({ attributes, name }: Span): ToolStep => ({
  role: "tool",
  name: asText(attributes.get(GEN_AI.toolName)) ?? name.replace(/^execute_tool /, ""),
  callId: asText(attributes.get(GEN_AI.toolCallId)),
  wrapperCallId: asText(attributes.get(SPANWHEEL.wrapperCallId)),
  arguments: readValue(attributes.get(GEN_AI.toolArguments)),
  result: readValue(attributes.get(GEN_AI.toolResult)),
});

/** Instrumentation from before the operation name was required. An embedding has no output tokens or finish reason. */
const isBareModelCall = ({ attributes }: Span): boolean =>
  attributes.has(GEN_AI.requestModel) &&
  [GEN_AI.outputTokens, "gen_ai.usage.completion_tokens", GEN_AI.finishReasons].some((key) => attributes.get(key));

/** The step that a span is by the conventions alone. */
export function readStep(span: Span): Step | undefined {
  const operation = asText(span.attributes.get(GEN_AI.operation));
  if (operation === undefined) return isBareModelCall(span) ? readModel(span) : undefined;
  if (operation === "invoke_workflow" && SESSION.test(span.name)) return undefined;
  if (AGENT_OPERATIONS.has(operation)) return readAgent(span);
  if (MODEL_OPERATIONS.has(operation)) return readModel(span);
  return operation === "execute_tool" ? readTool(span) : undefined;
}

function read(span: Span): Step | OtherSpan | undefined {
  if (isMessageRecord(span)) return readModel(asCallWithEvent(span));
  const operation = asText(span.attributes.get(GEN_AI.operation));
  const step = readStep(span);
  // Not in `readModel`, since the dialects that start from it may find their input elsewhere.
  if (step?.role === "model")
    step.latestInput = () => endOfHistory(holderOf(span, GEN_AI.inputMessages), GEN_AI.inputMessages);
  return step ?? (operation === undefined ? undefined : otherSpanOf(operation));
}

/** A message means something only in its span. The details of a call, or an evaluation, can stand alone. */
function place({ name, context }: LogRecord): Place | undefined {
  const standsAlone = name === CALL_DETAILS || name === EVALUATION_EVENT;
  if (!standsAlone && !(context && isMessageEvent(name))) return undefined;
  return { name, traceId: context?.traceId, parentSpanId: context?.spanId ?? null };
}

export const genai: Dialect = { name: "genai", place, read };
