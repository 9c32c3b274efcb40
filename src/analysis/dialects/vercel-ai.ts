// The AI SDK's own attributes: version 5, and version 7 with LegacyOpenTelemetry. Version 7 otherwise writes `genai`.
import { asObject, asText, parseEmbedded } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { answerFrom, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { AgentStep, Dialect, ModelStep, Step, ToolStep } from "../steps.ts";
import { prefixed, tokenReader } from "../tokens.ts";
import { readDefinitions, readModel } from "./genai.ts";

const usage = (names: string): string[] => prefixed("ai.usage.", names);
const tokensOn = tokenReader({
  inputTokens: usage("inputTokens promptTokens"),
  outputTokens: usage("outputTokens completionTokens"),
  cacheReadTokens: usage("inputTokenDetails.cacheReadTokens cachedInputTokens"),
  cacheWriteTokens: usage("inputTokenDetails.cacheWriteTokens"),
  reasoningTokens: usage("outputTokenDetails.reasoningTokens reasoningTokens"),
  total: usage("totalTokens"),
});

const answerOf = ({ attributes }: Span): unknown =>
  attributes.get("ai.response.text") ?? attributes.get("ai.response.object");

/** Its tokens are left out: after generateText in version 5 they are the last step's only. */
function agentOf(span: Span): AgentStep {
  const { attributes } = span;
  const prompt = (): Record<string, unknown> => asObject(parseEmbedded(attributes.get("ai.prompt"))) ?? {};
  const endsInToolCalls = attributes.get("ai.response.finishReason") === "tool-calls";
  return {
    role: "agent",
    name: asText(attributes.get("ai.telemetry.functionId")),
    provider: asText(attributes.get("ai.model.provider")),
    model: asText(attributes.get("ai.model.id")),
    inputMessages() {
      const { messages, prompt: text } = prompt();
      return readMessages(messages ?? text, "user");
    },
    outputMessages: () => (endsInToolCalls ? undefined : answerFrom(answerOf(span))),
  };
}

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const step = readModel(span);
  return {
    ...step,
    finishReason: step.finishReason ?? asText(attributes.get("ai.response.finishReason")),
    ...tokensOn(attributes),
    inputMessages: () => readMessages(attributes.get("ai.prompt.messages")) ?? step.inputMessages(),
    outputMessages: () => answerFrom(answerOf(span), attributes.get("ai.response.toolCalls")) ?? step.outputMessages(),
    toolDefinitions: () => readDefinitions(attributes.get("ai.prompt.tools")),
  };
}

const toolOf = ({ attributes, name }: Span): ToolStep => ({
  role: "tool",
  name: asText(attributes.get("ai.toolCall.name")) ?? name,
  callId: asText(attributes.get("ai.toolCall.id")),
  arguments: readValue(attributes.get("ai.toolCall.args") ?? attributes.get("ai.toolCall.input")),
  result: readValue(attributes.get("ai.toolCall.result") ?? attributes.get("ai.toolCall.output")),
});

function read(span: Span): Step | undefined {
  const operation = asText(span.attributes.get("ai.operationId"));
  if (operation === undefined) return undefined;
  if (operation === "ai.toolCall") return toolOf(span);
  if (/\.do(Generate|Stream)$/.test(operation)) return modelOf(span);
  return /^ai\.(generate|stream)(Text|Object)$/.test(operation) ? agentOf(span) : undefined;
}

export const vercelAi: Dialect = { name: "vercel-ai", read };
