// Semantic Kernel for .NET and Python, which names its operations and some attributes in its own way.

import { asText } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import type { Span } from "../../otlp/span.ts";
import type { Dialect, OtherSpan, Step } from "../steps.ts";
import { tokenReader } from "../tokens.ts";
import { readModel, readStep } from "./genai.ts";

const SCOPE = /^(Microsoft\.SemanticKernel|semantic_kernel)\b/;
const MODEL_CALL = /^(chat|text)\.(streaming_)?completions$/;

const tokensOn = tokenReader({
  inputTokens: ["gen_ai.response.prompt_tokens"],
  outputTokens: ["gen_ai.response.completion_tokens"],
});

function read(span: Span): Step | OtherSpan | undefined {
  const { attributes } = span;
  // Applications rename the scope, so a model call is known by its operation alone.
  if (MODEL_CALL.test(asText(attributes.get(GEN_AI.operation)) ?? "")) {
    return { ...readModel(span), ...tokensOn(attributes) };
  }
  return SCOPE.test(span.scope.name) ? readStep(span) : undefined;
}

export const semanticKernel: Dialect = { name: "semantic-kernel", read };
