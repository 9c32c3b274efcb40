// Tools that the provider runs inside a model call, such as a web search. One answer holds the call and its result.
import { asObject, asText, type JsonObject } from "../../lib/json.ts";
import { type Part, PROVIDER_TOOL } from "./parts.ts";
import { readValue } from "./values.ts";

const REQUEST = /^(server_tool_(use|call)|mcp_tool_use)$/;
const REPLY = /^(server_tool_call_response|\w+_tool_result)$/;

function reply(id: string | undefined, isError: boolean, result: unknown): Part {
  return { type: "reply", id, isError, result: () => readValue(result ?? undefined) };
}

/** Undefined for any other part. */
export function providerToolParts(part: JsonObject): Part[] | undefined {
  const type = asText(part.type) ?? "";
  const id = asText(part.tool_use_id ?? part.id);
  if (REPLY.test(type)) {
    const result = part.server_tool_call_response ?? part.content;
    return [reply(id, part.is_error === true || /_error$/.test(asText(asObject(result)?.type) ?? ""), result)];
  }
  if (!REQUEST.test(type) && !PROVIDER_TOOL.test(type)) return undefined;
  const given = part.input ?? part.arguments ?? part.server_tool_call ?? part.action ?? part.queries ?? part.code;
  const request: Part = {
    type: "request",
    id,
    name: asText(part.name) ?? type,
    arguments: readValue(given),
    isHosted: true,
  };
  if (REQUEST.test(type)) return [request];
  const hasFailed = part.status === "failed" || Boolean(part.error);
  return [request, reply(id, hasFailed, part.error ?? part.results ?? part.outputs ?? part.output)];
}
