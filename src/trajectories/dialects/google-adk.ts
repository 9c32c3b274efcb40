// Google's Agent Development Kit: invoke_agent > call_llm > generate_content and execute_tool.
import { GEN_AI } from "../../domain/attributes.ts";
import { asObject, asText, type JsonObject, parseEmbedded } from "../../domain/json.ts";
import { failed, unknown } from "../../domain/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish.ts";
import { instructionsIn, readMessages } from "../content/messages.ts";
import type { Aside, Dialect, ModelStep, Step, ToolStep } from "../step.ts";
import { tokenReader, tokensInUsage } from "../tokens.ts";
import { readAgent, readModel, readStep, readTool } from "./genai.ts";

const NAME = "gcp.vertex.agent";
/** Gemini counts thoughts beside the answer, and the kit passes both on as they are under this name. */
const THOUGHTS = "gen_ai.usage.experimental.reasoning_tokens";
const NO_ID = "<not specified>";
const tokensOn = tokenReader({ reasoningTokens: [THOUGHTS] });

/** With content off, each of these attributes holds an empty object. */
function contentOf({ attributes }: Span, name: string): JsonObject | undefined {
  const content = asObject(parseEmbedded(attributes.get(`${NAME}.${name}`)));
  return content && Object.keys(content).length > 0 ? content : undefined;
}

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const step = readModel(span);
  const response = contentOf(span, "llm_response");
  const stated = response?.usage_metadata;
  const error = response?.content ? undefined : asText(response?.error_message ?? response?.error_code);
  return {
    ...step,
    ...(stated ? tokensInUsage(stated) : tokensOn(attributes, { reasoning: attributes.has(THOUGHTS) })),
    provider: step.provider === NAME ? undefined : step.provider,
    finishReason: step.finishReason ?? finishReasonIn(response),
    flagged: error === undefined ? undefined : failed("model_error"),
    error,
    inputMessages: () => readMessages(contentOf(span, "llm_request")) ?? step.inputMessages(),
    outputMessages: () => readMessages(response) ?? step.outputMessages(),
    systemPrompt: () => instructionsIn(contentOf(span, "llm_request")) ?? step.systemPrompt?.(),
  };
}

function toolOf(span: Span): ToolStep {
  const step = readTool(span);
  const response = contentOf(span, "tool_response");
  const isWaiting = /^This tool call requires confirmation/.test(asText(response?.error) ?? "");
  return {
    ...step,
    callId: step.callId === NO_ID ? undefined : step.callId,
    arguments: contentOf(span, "tool_call_args") ?? step.arguments,
    result: response?.result === NO_ID ? undefined : (response ?? step.result),
    flagged: isWaiting ? unknown("paused") : undefined,
  };
}

function read(span: Span): Step | Aside | undefined {
  if (span.scope.name !== NAME && !span.attributes.has(`${NAME}.llm_request`)) return undefined;
  // After parallel calls the kit adds a span of bookkeeping.
  if (span.attributes.get(GEN_AI.toolName) === "(merged tools)") return { role: "aside" };
  if (span.name === "call_llm") return modelOf(span);
  const step = readStep(span);
  if (step?.role === "tool") return toolOf(span);
  if (step?.role === "model") return modelOf(span);
  const olderName = /^agent_run \[(.+)\]$/.exec(span.name)?.[1];
  return olderName ? { ...readAgent(span), name: olderName } : step;
}

export const googleAdk: Dialect = { name: "google-adk", read };
