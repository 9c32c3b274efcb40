// Spans of an MCP client or server, by OpenTelemetry's conventions for that protocol.

import { asText } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import type { Span } from "../../otlp/span.ts";
import type { Dialect, Step } from "../steps.ts";
import { readTool } from "./genai.ts";

function read(span: Span): Step | undefined {
  const { attributes } = span;
  if (attributes.get("mcp.method.name") !== "tools/call") return undefined;
  const name = asText(attributes.get(GEN_AI.toolName) ?? attributes.get("mcp.tool.name"));
  return { ...readTool(span), name: name ?? span.name.replace(/^(MCP send )?tools\/call /, ""), isTransport: true };
}

export const mcp: Dialect = { name: "mcp", read };
