// What an agent's recordings tell of it.
import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";
import { AgentParams } from "./parameters.ts";

const ToolDefinition = z.object({
  name: z.string(),
  description: z.string().optional(),
  parameters: z.record(z.string(), z.unknown()).optional().describe("A JSON Schema"),
});
export type ToolDefinition = z.infer<typeof ToolDefinition>;

const AgentProfile = z
  .object({
    system_prompt: z.string().nullable().describe("The newest that was recorded, without any release"),
    fixed_prompt: z.boolean().describe("Whether recent turns had just this prompt, so that an edit can replace it"),
    tools: z.array(ToolDefinition).describe("As recorded, or else inferred from their calls. Used ones come first"),
    error_kinds: z.array(z.object({ tool: z.string(), title: z.string(), count: z.int() })).describe("Commonest first"),
  })
  .meta({ id: "AgentProfile" });
export type AgentProfile = z.infer<typeof AgentProfile>;

export const profileApi = contract("tasks", {
  "GET /v1/agents/:agent/profile": {
    access: "read",
    summary: "The agent's own prompt, tools and kinds of error, from its newest turns",
    params: AgentParams,
    response: AgentProfile,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof profileApi> {}
}
