import { z } from "zod";
import { AgentName } from "../model/fields.ts";
import { contract, type RoutesOf } from "./contract.ts";
import { Cycle } from "./cycles.ts";
import { FindingParams } from "./findings.ts";
import { TaskReport } from "./tasks.ts";

export const FindingWork = z.object({
  tasks: TaskReport,
  cycle: Cycle.nullable(),
  note: z.string().nullable().describe("Why no cycle began, and what to do about it"),
});
export type FindingWork = z.infer<typeof FindingWork>;

export const improveFindingApi = contract("findings", {
  "POST /v1/findings/:id/improve": {
    access: "manage",
    summary: "Make tasks of a finding's turns, with guards beside them, and start a cycle",
    params: FindingParams,
    body: z.strictObject({ agent: AgentName }),
    response: FindingWork,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof improveFindingApi> {}
}
