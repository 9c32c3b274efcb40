import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";

export const mcpApi = contract("mcp", {
  "POST /mcp": {
    access: "read",
    summary: "MCP over streamable HTTP, with tools that read findings, turns and breakdowns",
    description: "It keeps no sessions. The answer is JSON or one server-sent event.",
    body: z.looseObject({ jsonrpc: z.literal("2.0") }).describe("One JSON-RPC message"),
    bodyLimit: 64 * 1024,
    response: z.unknown(),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof mcpApi> {}
}
