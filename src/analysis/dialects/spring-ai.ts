// Spring AI: chat_client > advisors > model calls and tool calls. Its model calls follow the GenAI conventions.

import { asText } from "../../lib/json.ts";
import { asksForTools } from "../../model/finish-reason.ts";
import { failed } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import { type Dialect, hasRole, type Node, type OtherSpan, type Step } from "../steps.ts";
import { TOKEN_FIELDS, type Tokens, tokensOf } from "../tokens.ts";
import { readAgent, readDefinitions, readTool } from "./genai.ts";

const OPENS_AS_JSON = /^\s*(["{[]|(-?\d[\d.eE+-]*|true|false|null)?$)/;

function read(span: Span): Step | OtherSpan | undefined {
  const field = (name: string): unknown => span.attributes.get(`spring.ai.${name}`);
  const kind = field("kind");
  if (kind === undefined) return undefined;
  if (kind === "chat_client") {
    const step = readAgent(span);
    const inputMessages = () => readMessages(field("chat.client.user.text"), "user") ?? step.inputMessages();
    const toolDefinitions = () => readDefinitions(field("chat.client.tool.names"));
    return { ...step, markedAs: "run", provider: undefined, inputMessages, toolDefinitions, okMeansReturned: true };
  }
  if (kind !== "tool_call") return { role: "other" };
  const step = readTool(span);
  const result = field("tool.call.result");
  // Its tool manager writes what a tool returns as JSON. Of an exception it writes the bare message, and marks nothing.
  const hasThrown = field("tool.definition.schema") && typeof result === "string" && !OPENS_AS_JSON.test(result);
  return {
    ...step,
    name: asText(field("tool.definition.name")) ?? step.name.replace(/^tool_call /, ""),
    callId: asText(field("tool.call.id")) ?? step.callId,
    arguments: readValue(field("tool.call.arguments")) ?? step.arguments,
    result: readValue(result) ?? step.result,
    flagged: hasThrown ? failed("error_text") : undefined,
    okMeansReturned: true,
  };
}

/** In version 1 the chat model runs the tools itself, and each of its calls reports the sum of the calls so far. */
function arrange(nodes: Node[]): void {
  for (const advisor of nodes) {
    let before: Tokens | undefined;
    for (const { step } of advisor.children.filter(hasRole("model"))) {
      const sum = tokensOf(step);
      const isSum = TOKEN_FIELDS.every((field) => (sum[field] ?? 0) >= (before?.[field] ?? 0));
      for (const field of TOKEN_FIELDS) if (isSum && sum[field]) step[field] = sum[field] - (before?.[field] ?? 0);
      before = asksForTools(step.finishReason) ? sum : undefined;
    }
  }
}

export const springAi: Dialect = { name: "spring-ai", read, arrange };
