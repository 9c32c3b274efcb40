import type { ReactNode } from "react";
import { Card } from "../components/layout.tsx";
import { ContentPolicies } from "./content-policies.tsx";
import { EraseAny } from "./erasure.tsx";
import { Retention } from "./retention.tsx";

export const Data = (): ReactNode => (
  <>
    <ContentPolicies />
    <div className="halves">
      <Retention />
      <Card title="Erasure" actions={<EraseAny />}>
        <p className="muted">
          Removes a user, a conversation or a trace for good, with the search text, feedback, memories, lessons and
          tasks that came from it. You see what would go first. Backups and exports made earlier still hold it.
        </p>
      </Card>
    </div>
  </>
);
