// Langfuse's SDKs, and other libraries' spans that are written with its names.
import { asObject, asText, parseEmbedded } from "../../lib/json.ts";
import { failed } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { readValue } from "../content/values.ts";
import type { Dialect, OtherSpan, Step } from "../steps.ts";
import { type Tokens, tokensInUsage } from "../tokens.ts";
import { readFunctionSpan } from "./function-spans.ts";

const TYPES = new Map([
  ["generation", "model"],
  ["span", "chain"],
]);

/** In Langfuse's own form each token is in one bucket: `input` is what is left beside `input_cached_tokens`. */
function tokensIn(stated: unknown): Tokens | undefined {
  const usage = asObject(parseEmbedded(stated));
  if (!usage) return undefined;
  const buckets = Object.entries(usage).map(([name, count]) => [
    name.replace(/^(input|output)_(?=cache|reason)/, ""),
    count,
  ]);
  // Some integrations fill the buckets without taking them out, which their total shows.
  const isSplit = "input" in usage && usage.total !== Number(usage.input) + Number(usage.output);
  return tokensInUsage(Object.fromEntries(buckets), { cache: isSplit, reasoning: isSplit });
}

function read(span: Span): Step | OtherSpan | undefined {
  const { attributes } = span;
  const field = (name: string): unknown => attributes.get(`langfuse.observation.${name}`);
  const type = asText(field("type"))?.toLowerCase();
  if (type === undefined) return undefined;
  const step = readFunctionSpan(span, {
    type: TYPES.get(type) ?? type,
    input: field("input") ?? attributes.get("langfuse.trace.input"),
    output: field("output") ?? attributes.get("langfuse.trace.output"),
    isGraphNode: field("metadata.langgraph_node") !== undefined,
    tokens: tokensIn(field("usage_details")),
    model: asText(field("model.name")),
  });
  // Only of a streamed answer does the OpenAI wrapper keep the reason.
  if (step.role === "model") step.finishReason ??= asText(readValue(field("metadata.finish_reason")));
  if (step.role === "other" || field("level") !== "ERROR") return step;
  return { ...step, flagged: failed("error_flag"), error: asText(field("status_message")) };
}

export const langfuse: Dialect = { name: "langfuse", read };
