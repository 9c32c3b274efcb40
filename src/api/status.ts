import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";
import { AgentParams } from "./parameters.ts";
import { ReleaseView } from "./releases.ts";
import { OutcomeCounts } from "./turns.ts";

const Outcomes = z.object({ turns: OutcomeCounts, tool_calls: OutcomeCounts });
export type Outcomes = z.infer<typeof Outcomes>;

const AgentStatus = Outcomes.extend({
  agent: z.string(),
  last_span_at: z.string().nullable(),
  last_fetch_at: z.string().nullable().describe("When the agent last asked for its release"),
  generation: z.int(),
  active: ReleaseView.nullable(),
  previous: ReleaseView.nullable(),
  candidates: z.array(ReleaseView),
  activation: z
    .object({
      at: z.string(),
      recent_turns: z.int().describe("How many of the newest turns since then were looked at"),
      on_active: z.int().describe("How many of those ran the whole release"),
      before: Outcomes,
      after: Outcomes,
      rollback_advice: z.string().nullable().describe("Set when outcomes have clearly fallen"),
    })
    .nullable()
    .describe("How the active release is doing, over user turns only"),
}).meta({ id: "AgentStatus" });
export type AgentStatus = z.infer<typeof AgentStatus>;

const ServiceStatus = z.object({
  last_span_at: z.string().nullable(),
  outdated_traces: z.int().describe("Traces whose turns are still to be derived again after an upgrade"),
  agents: z.array(AgentStatus),
  warnings: z.array(z.string()),
});
export type ServiceStatus = z.infer<typeof ServiceStatus>;

export const statusApi = contract("status", {
  "GET /v1/status": { access: "read", summary: "What has been recorded, for each agent", response: ServiceStatus },
  "GET /v1/agents/:agent/status": {
    access: "read",
    summary: "How an agent and its active release are doing",
    params: AgentParams,
    response: AgentStatus,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof statusApi> {}
}
