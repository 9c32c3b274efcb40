// MLflow's tracing SDK, which writes every attribute as JSON.
import { asObject, asText } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { readValue } from "../content/values.ts";
import type { Dialect, OtherSpan, Step } from "../steps.ts";
import { tokensInUsage } from "../tokens.ts";
import { readFunctionSpan } from "./function-spans.ts";
import { readStep } from "./genai.ts";

const TYPES = new Map([
  ["llm", "model"],
  ["chat_model", "model"],
  ["unknown", "chain"],
  ["workflow", "chain"],
  ["task", "chain"],
]);

function read(span: Span): Step | OtherSpan | undefined {
  const { attributes } = span;
  if (!attributes.has("mlflow.spanType")) {
    // It can translate its spans to the GenAI conventions.
    const translated = span.scope.name.startsWith("mlflow.") ? readStep(span) : undefined;
    return translated && { ...translated, okMeansReturned: true };
  }
  const raw = (name: string): unknown =>
    attributes.get(`mlflow.${name}`) === "null" ? undefined : attributes.get(`mlflow.${name}`);
  const text = (name: string): string | undefined => asText(readValue(raw(name)));
  const type = text("spanType")?.toLowerCase() ?? "unknown";
  const usage = asObject(readValue(raw("chat.tokenUsage")));
  // MLflow's own count leaves out how much of the output was reasoning.
  const { reasoningTokens } = tokensInUsage(usage && (asObject(readValue(raw("spanOutputs")))?.usage ?? usage));
  const step = readFunctionSpan(span, {
    type: TYPES.get(type) ?? type,
    input: raw("spanInputs"),
    output: raw("spanOutputs"),
    isGraphNode: asText(attributes.get("metadata"))?.includes('"langgraph_node"') ?? false,
    tokens: usage && { ...tokensInUsage(usage), reasoningTokens },
    model: text("llm.model"),
    provider: text("llm.provider"),
  });
  return step.role === "other" ? step : { ...step, okMeansReturned: true };
}

export const mlflow: Dialect = { name: "mlflow", read };
