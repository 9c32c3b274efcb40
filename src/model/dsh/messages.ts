import { asArray, asInteger, asObject, asText, isObject, parseEmbedded } from "../../lib/json.ts";
import type { MessagePart, Usage } from "../recording/steps.ts";

export const partsOf = (content: unknown): MessagePart[] =>
  asArray(content)
    .filter(isObject)
    .flatMap(({ type, text, id, name, arguments: given }): MessagePart[] => {
      if (type === "text" || type === "reasoning") return [{ type, content: String(text) }];
      if (type !== "tool-call") return [];
      return [{ type: "tool_call", id: String(id), name: String(name), arguments: parseEmbedded(given) }];
    });

export function textOf(content: unknown): string | undefined {
  const texts = partsOf(content).flatMap((part) => (part.type === "text" ? part.content : []));
  return asText(texts.join("\n"));
}

/** dsh leaves cached tokens out of the input count, and reports zeros for a call that failed. */
export function usageOf(reported: unknown): Usage | undefined {
  const [fresh = 0, cacheRead, cacheWrite, output = 0] = ["input", "cacheRead", "cacheWrite", "output"].map((name) =>
    asInteger(asObject(reported)?.[`${name}Tokens`]),
  );
  const input = fresh + (cacheRead ?? 0) + (cacheWrite ?? 0);
  return input + output > 0 ? { input, output, cacheRead, cacheWrite } : undefined;
}
