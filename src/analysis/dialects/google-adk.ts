// Google's Agent Development Kit: invoke_workflow > invoke_agent > generate_content and execute_tool.
// Its first schema has `invocation` on top, and call_llm around generate_content.

import { asArray, asObject, asText, type JsonObject, parseEmbedded } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import { isFinalAnswer } from "../../model/finish-reason.ts";
import { failed, unknown } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { instructionsIn, readMessages } from "../content/messages.ts";
import { hasFailed } from "../span-outcome.ts";
import type { Dialect, ModelStep, OtherSpan, Step, ToolStep } from "../steps.ts";
import { dropStep, hasRole, type Node } from "../steps.ts";
import { tokenReader, tokensInUsage } from "../tokens.ts";
import { readAgent, readModel, readStep, readTool } from "./genai.ts";

const NAME = "gcp.vertex.agent";
/** Gemini counts thoughts beside the answer, and the kit passes both on as they are under this name. */
const THOUGHTS = "gen_ai.usage.experimental.reasoning_tokens";
const NO_ID = "<not specified>";
/** LiteLLM's name for a model is `provider/model`. Google's own names are bare, or a resource's path. */
const LITELLM_MODEL = /^(?!(?:projects|publishers|models|tunedModels)\/)([\w-]+)\/(.+)/;
const tokensOn = tokenReader({ reasoningTokens: [THOUGHTS] });

/** With content off, each of these attributes holds an empty object. */
function contentOf({ attributes }: Span, name: string): JsonObject | undefined {
  const content = asObject(parseEmbedded(attributes.get(`${NAME}.${name}`)));
  return content && Object.keys(content).length > 0 ? content : undefined;
}

/** LiteLLM's output count includes the reasoning, which the kit then adds as it must for Gemini. */
function throughLiteLlm(step: ModelStep): ModelStep {
  const [, provider, model] = LITELLM_MODEL.exec(step.model ?? "") ?? [];
  if (model === undefined) return step;
  const { outputTokens, reasoningTokens = 0 } = step;
  const isAdded = outputTokens !== undefined && outputTokens >= 2 * reasoningTokens;
  return { ...step, provider, model, outputTokens: isAdded ? outputTokens - reasoningTokens : outputTokens };
}

function declarationsIn(request: JsonObject | undefined): unknown[] | undefined {
  const { tools } = asObject(request?.config) ?? {};
  return tools ? asArray(tools).flatMap((tool) => asArray(asObject(tool)?.function_declarations)) : undefined;
}

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const step = readModel(span);
  const response = contentOf(span, "llm_response");
  const stated = response?.usage_metadata;
  const error = response?.content ? undefined : asText(response?.error_message ?? response?.error_code);
  return throughLiteLlm({
    ...step,
    ...(stated ? tokensInUsage(stated) : tokensOn(attributes, { reasoning: attributes.has(THOUGHTS) })),
    provider: step.provider === NAME ? undefined : step.provider,
    finishReason: step.finishReason ?? finishReasonIn(response),
    flagged: error === undefined ? undefined : failed("model_error"),
    error,
    inputMessages: () => readMessages(contentOf(span, "llm_request")) ?? step.inputMessages(),
    outputMessages: () => readMessages(response) ?? step.outputMessages(),
    systemPrompt: () => instructionsIn(contentOf(span, "llm_request")) ?? step.systemPrompt?.(),
    toolDefinitions: () => step.toolDefinitions?.() ?? declarationsIn(contentOf(span, "llm_request")),
  });
}

function toolOf(span: Span): ToolStep {
  const step = readTool(span);
  const response = contentOf(span, "tool_response") ?? asObject(step.result);
  const isWaiting = /^This tool call requires confirmation/.test(asText(response?.error) ?? "");
  return {
    ...step,
    callId: step.callId === NO_ID ? undefined : step.callId,
    arguments: contentOf(span, "tool_call_args") ?? step.arguments,
    result: response?.result === NO_ID ? undefined : (response ?? step.result),
    // The span's status holds only a code, such as TOOL_ERROR.
    error: asText(response?.error_message ?? response?.error),
    flagged: isWaiting ? unknown("paused") : undefined,
  };
}

const isRunner = ({ name, attributes }: Span): boolean =>
  name === "invocation" || attributes.get(GEN_AI.operation) === "invoke_workflow";

function read(span: Span): Step | OtherSpan | undefined {
  if (span.scope.name !== NAME && !span.attributes.has(`${NAME}.llm_request`)) return undefined;
  // After parallel calls the kit adds a span of bookkeeping.
  if (span.attributes.get(GEN_AI.toolName) === "(merged tools)") return { role: "other" };
  if (span.name === "call_llm") return modelOf(span);
  if (isRunner(span)) return { ...readAgent(span), name: asText(span.attributes.get("gen_ai.workflow.name")) };
  const step = readStep(span);
  if (step?.role === "tool") return toolOf(span);
  if (step?.role === "model") return modelOf(span);
  const olderName = /^agent_run \[(.+)\]$/.exec(span.name)?.[1];
  return olderName ? { ...readAgent(span), name: olderName } : step;
}

function arrange(nodes: Node[]): void {
  for (const node of nodes) {
    const parts = node.children.filter(({ step, children }) => step || children.length > 0);
    // A runner with one agent is that agent's run, and no agent above it.
    const only = parts.length === 1 ? parts.find(hasRole("agent")) : undefined;
    if (only && isRunner(node.span) && (hasFailed(only) || !hasFailed(node))) dropStep(node);
    // An answer that asks for tools has the reason "stop" too.
    for (const [index, { step }] of parts.entries()) {
      const ranTool = parts[index + 1]?.step?.role === "tool";
      if (ranTool && step?.role === "model" && isFinalAnswer(step.finishReason)) step.finishReason = "tool_calls";
    }
  }
}

export const googleAdk: Dialect = { name: "google-adk", read, arrange };
