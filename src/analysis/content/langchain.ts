import { asArray, asObject, asText, type JsonObject } from "../../lib/json.ts";

const ROLES = new Map([
  ["human", "user"],
  ["ai", "assistant"],
  ["system", "system"],
  ["tool", "tool"],
]);

/** A LangChain message in the chat shape. It is serialised as a constructor call, as { type, data }, or bare. */
export function fromLangChain(value: JsonObject): JsonObject | undefined {
  const className = asText(value.lc ? asArray(value.id).at(-1) : value.type) ?? "";
  const role = ROLES.get(className.replace(/Message(Chunk)?$/, "").toLowerCase());
  const fields = asObject(value.kwargs ?? value.data) ?? value;
  if (role === undefined || !("content" in fields)) return undefined;
  const { content, name, status, tool_call_id } = fields;
  const tool_calls = [...asArray(fields.tool_calls), ...asArray(fields.invalid_tool_calls)];
  return { role, content, name, status, tool_call_id, tool_calls };
}
