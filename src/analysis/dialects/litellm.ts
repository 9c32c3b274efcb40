// LiteLLM's own OpenTelemetry callback, in its SDK and its proxy. It names an operation after the function called.

import { asObject, asText } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import { type Dialect, dropStep, type ModelStep, type Node, type OtherSpan, type Step } from "../steps.ts";
import { tokensInUsage } from "../tokens.ts";
import { readStep } from "./genai.ts";
import { readOpenLlmetryModel } from "./openllmetry.ts";

const MODEL_CALL = /^a?(chat|(text_)?completion|responses|generate_content(_stream)?|anthropic_messages)$/;
const RAW = "raw_gen_ai_request";

/** The provider's request and response, as Python prints each field, under `llm.<provider>.`. A stream has no response. */
function rawCallOf({ attributes }: Span): ModelStep {
  const provider = [...attributes.keys()].map((key) => /^llm\.([^.]+)\./.exec(key)?.[1]).find(Boolean);
  const text = (name: string): string | undefined => asText(attributes.get(`llm.${provider}.${name}`));
  const field = (name: string): unknown => text(name) && asObject(readValue(`{'value': ${text(name)}}`))?.value;
  const answer = field("choices") ??
    field("output") ??
    field("candidates") ?? [{ role: text("role"), content: field("content") }];
  return {
    role: "model",
    ...tokensInUsage(field("usage")),
    model: text("model"),
    finishReason: text("stop_reason") ?? finishReasonIn(answer),
    inputMessages: () => readMessages(field("messages") ?? field("input") ?? field("contents")),
    outputMessages: () => readMessages(answer),
  };
}

function callOf(span: Span): ModelStep {
  const usage = tokensInUsage(readValue(span.attributes.get("metadata.usage_object")));
  return { ...readOpenLlmetryModel(span), ...(usage.inputTokens === undefined ? {} : usage) };
}

function read(span: Span): Step | OtherSpan | undefined {
  const { attributes } = span;
  const isOwn = span.scope.name === "litellm";
  if (!isOwn && !attributes.has("litellm.call_id")) return undefined;
  if (span.name === RAW) return rawCallOf(span);
  // The proxy marks every kind of request as a chat, unless it also gives the type.
  const type = asText(attributes.get("llm.request.type") ?? attributes.get(GEN_AI.operation)) ?? "";
  if (MODEL_CALL.test(type)) return callOf(span);
  if (span.name === "guardrail" || attributes.has("guardrail_name")) return { role: "other", holds: "judge" };
  const step = readStep(span);
  return step && step.role !== "model" ? step : { role: "other" };
}

/**
 * Below an application's span LiteLLM opens none for a call, and writes each call's attributes over that span's.
 * Where it held several calls, only their raw spans tell them apart.
 */
function arrange(nodes: Node[]): void {
  const raws = nodes.filter(({ span }) => span.name === RAW);
  for (const [parent, calls] of Map.groupBy(raws, ({ parent }) => parent)) {
    if (parent?.dialect !== liteLlm.name) continue;
    const { step } = parent;
    const raw = calls[0]?.step;
    if (step?.role === "model" && calls.length > 1) dropStep(parent);
    else calls.forEach(dropStep);
    if (step?.role !== "model" || raw?.role !== "model") continue;
    // A call's own span leaves out the tools that the model asked for.
    const { outputMessages } = step;
    step.outputMessages = () => raw.outputMessages() ?? outputMessages();
  }
}

export const liteLlm: Dialect = { name: "litellm", read, arrange };
