import { asArray, asInteger, asObject, asText, isObject, type JsonObject } from "../../lib/json.ts";
import { withoutLearnedContext } from "../learned-context.ts";
import type { MessagePart, ModelFacts, Usage } from "../recording/steps.ts";

const TIMESTAMP = /^\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}] */;
const CONTEXT_MARK = "⟦openclaw:ctx⟧";
const DELIVERY_HINT = /^Delivery: .*`message` tool/;

/** Removes the blocks about sender, thread and history that the host adds to a chat message. */
function withoutChannelContext(text: string): string {
  const kept: string[] = [];
  const lines = text.split("\n");
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]?.trim() ?? "";
    if (line === `Context: ${CONTEXT_MARK}`) break;
    if (line.endsWith(CONTEXT_MARK)) {
      const last = lines[at + 1]?.trim() === "```json" ? "```" : "";
      while (at < lines.length && lines[at]?.trim() !== last) at++;
    } else if (!DELIVERY_HINT.test(line)) kept.push(lines[at] ?? "");
  }
  return kept.join("\n").trim();
}

/** What the user wrote, without what the host and the memory plugin add. */
export function ownText(prompt: string): string {
  const text = withoutLearnedContext(prompt).replace(TIMESTAMP, "");
  const hasContext = text.includes(CONTEXT_MARK) || DELIVERY_HINT.test(text);
  return hasContext ? withoutChannelContext(text).replace(TIMESTAMP, "") : text;
}

export function partsOf({ content }: JsonObject): MessagePart[] {
  if (typeof content === "string") return [{ type: "text", content }];
  return asArray(content)
    .filter(isObject)
    .flatMap((part): MessagePart[] => {
      if (part.type === "toolCall") {
        return [
          { type: "tool_call", id: asText(part.id) ?? "", name: asText(part.name) ?? "", arguments: part.arguments },
        ];
      }
      const [text, thinking] = [asText(part.text), asText(part.thinking)];
      if (text) return [{ type: "text", content: text }];
      return thinking ? [{ type: "reasoning", content: thinking }] : [];
    });
}

export const textOf = (message: JsonObject): string | undefined =>
  asText(
    partsOf(message)
      .flatMap((part) => (part.type === "text" ? [part.content] : []))
      .join("\n"),
  );

export const lastMessage = (messages: unknown, ...roles: string[]): JsonObject | undefined =>
  asObject(asArray(messages).findLast((message) => roles.includes(asText(asObject(message)?.role) ?? "")));

/** The sum of these reports. The host counts cached input apart, and writes zeros where the provider reported nothing. */
export function usageOf(...reports: unknown[]): Usage | undefined {
  const count = (name: string): number =>
    reports.reduce<number>((sum, report) => sum + (asInteger(asObject(report)?.[name]) ?? 0), 0);
  const [input, output] = [count("input") + count("cacheRead") + count("cacheWrite"), count("output")];
  const cache = { cacheRead: count("cacheRead") || undefined, cacheWrite: count("cacheWrite") || undefined };
  return input + output > 0 ? { input, output, ...cache } : undefined;
}

/** What an assistant message says about the model call that produced it. */
export const responseOf = (message: JsonObject | undefined): Partial<ModelFacts> => ({
  responseModel: asText(message?.responseModel),
  responseId: asText(message?.responseId),
  finishReason: message?.stopReason === "toolUse" ? "tool_call" : asText(message?.stopReason),
  usage: usageOf(message?.usage),
});
