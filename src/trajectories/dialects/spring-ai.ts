// Spring AI: chat_client > advisors > model calls and tool calls. Its model calls follow the GenAI conventions.
import { asksForTools } from "../../domain/finish-reason.ts";
import { asText } from "../../domain/json.ts";
import type { Span } from "../../otlp/span.ts";
import { readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { Aside, Dialect, Step } from "../step.ts";
import { TOKEN_FIELDS, type Tokens, tokensOf } from "../tokens.ts";
import { hasRole, type Node } from "../tree.ts";
import { readAgent, readTool } from "./genai.ts";

function read(span: Span): Step | Aside | undefined {
  const field = (name: string): unknown => span.attributes.get(`spring.ai.${name}`);
  const kind = field("kind");
  if (kind === undefined) return undefined;
  if (kind === "chat_client") {
    const step = readAgent(span);
    const inputMessages = () => readMessages(field("chat.client.user.text"), "user") ?? step.inputMessages();
    return { ...step, frame: "run", provider: undefined, inputMessages };
  }
  if (kind !== "tool_call") return { role: "aside" };
  const step = readTool(span);
  return {
    ...step,
    name: asText(field("tool.definition.name")) ?? step.name.replace(/^tool_call /, ""),
    callId: asText(field("tool.call.id")) ?? step.callId,
    arguments: readValue(field("tool.call.arguments")) ?? step.arguments,
    result: readValue(field("tool.call.result")) ?? step.result,
  };
}

/** Where the chat model runs the tools itself, each of its calls reports the sum of the calls so far. */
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
