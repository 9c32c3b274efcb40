import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";

export const ApprovalPolicy = z.strictObject({
  second_person: z.boolean().describe("Whether a release must be approved by someone who did not propose it"),
});
export type ApprovalPolicy = z.infer<typeof ApprovalPolicy>;

export const approvalPolicyApi = contract("releases", {
  "GET /v1/approval-policy": { access: "read", summary: "Who may approve in this project", response: ApprovalPolicy },
  "PUT /v1/approval-policy": {
    access: "operator",
    summary: "Require that an approver is not the proposer, or end that",
    description: "Only an admin of `default` can end it.",
    body: ApprovalPolicy,
    response: ApprovalPolicy,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof approvalPolicyApi> {}
}
