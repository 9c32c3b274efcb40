import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useRoute, useSession } from "../api/queries.ts";
import { ConfirmButton } from "../components/dialog.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";

const ROUTE = "PUT /v1/approval-policy";

function Switch({ isOn }: { isOn: boolean }): ReactNode {
  const isOwner = useSession().data?.role === "owner";
  if (isOn && !isOwner) return null;
  return (
    <ConfirmButton
      calls={ROUTE}
      label={isOn ? "End this rule" : "Require a second person"}
      danger={isOn}
      action={() => api.call(ROUTE, { body: { second_person: !isOn } })}
    >
      {isOn
        ? "Admins will be able to approve what they proposed."
        : "Nobody will be able to approve what they proposed, so you need two admins. Only an admin of the project default can end this rule."}
    </ConfirmButton>
  );
}

export const ApprovalPolicy = (): ReactNode => (
  <Loaded query={useRoute("GET /v1/approval-policy", {})}>
    {({ second_person }) => (
      <Card title="Who approves" actions={<Switch isOn={second_person} />}>
        <p>
          {second_person
            ? "A release needs an approver who did not propose it, start its cycle or training, or make the key that did."
            : "Any admin may approve any release, their own too."}
        </p>
      </Card>
    )}
  </Loaded>
);
