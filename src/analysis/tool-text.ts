// What a model reads of its tools: their definitions and their replies.
import type { ToolDefinition } from "../api/profile.ts";
import { asObject, asText, type JsonObject, parseEmbedded } from "../lib/json.ts";
import { isEnvelope } from "../model/result.ts";

/** A definition in any provider's form. Empty if it has no name. */
export function readDefinition(definition: unknown): ToolDefinition[] {
  const outer = asObject(parseEmbedded(definition));
  const tool = asObject(outer?.function) ?? outer;
  const name = asText(tool?.name);
  if (!tool || !name) return [];
  const parameters = asObject(parseEmbedded(tool.parameters ?? tool.inputSchema ?? tool.input_schema));
  return [{ name, description: asText(tool.description), parameters }];
}

export const blocksOf = (result: unknown): (JsonObject | undefined)[] | undefined =>
  isEnvelope(result) ? (result.content as unknown[]).map(asObject) : undefined;

/** The model reads the text blocks of an envelope, and never its `details`. */
export function replyOf({ result = null, error = null }: { result?: unknown; error?: string | null }): string | null {
  if (result === null) return error;
  if (typeof result === "string") return result;
  const blocks = blocksOf(result);
  const isText = blocks?.every((block) => block?.type === "text" && typeof block.text === "string");
  return blocks && isText ? blocks.map((block) => block?.text).join("\n") : JSON.stringify(result);
}
