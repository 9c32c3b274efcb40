import type { ReactNode } from "react";
import { Operators } from "../access/operators.tsx";
import { useRoute } from "../api/queries.ts";
import { ApprovalPolicy } from "../releases/approval-policy.tsx";

/** Someone who works alone is not offered a second approver. */
export function OperatorSettings(): ReactNode {
  const isTeam = (useRoute("GET /v1/operators", {}).data?.items.length ?? 0) > 1;
  const isRequired = useRoute("GET /v1/approval-policy", {}).data?.second_person;
  return (
    <>
      <Operators />
      {(isTeam || isRequired) && <ApprovalPolicy />}
    </>
  );
}
