// LiteLLM's own OpenTelemetry callback, in its SDK and its proxy. It names an operation after the function called.
import { GEN_AI } from "../../domain/attributes.ts";
import { asText } from "../../domain/json.ts";
import type { Span } from "../../otlp/span.ts";
import type { Aside, Dialect, Step } from "../step.ts";
import { readStep } from "./genai.ts";
import { readOpenLlmetryModel } from "./openllmetry.ts";

const MODEL_CALL = /^a?(chat|(text_)?completion|responses|generate_content(_stream)?|anthropic_messages)$/;

function read(span: Span): Step | Aside | undefined {
  if (span.scope.name !== "litellm") return undefined;
  const { attributes } = span;
  // The proxy marks every kind of request as a chat, unless it also gives the type.
  const type = asText(attributes.get("llm.request.type") ?? attributes.get(GEN_AI.operation)) ?? "";
  if (MODEL_CALL.test(type)) return readOpenLlmetryModel(span);
  if (span.name === "guardrail" || attributes.has("guardrail_name")) return { role: "aside", holds: "judge" };
  const step = readStep(span);
  return step && step.role !== "model" ? step : { role: "aside" };
}

export const liteLlm: Dialect = { name: "litellm", read };
