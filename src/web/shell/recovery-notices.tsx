import type { ReactNode } from "react";
import { RECOVERY_ACTION, recoveryWarnings } from "../../model/audit.ts";
import { useRoute } from "../api/queries.ts";
import { Notice } from "../components/states.tsx";

/** On every page, since a service may have no webhook. */
export function RecoveryNotices(): ReactNode {
  const recoveries = useRoute("GET /v1/audit", { query: { action: RECOVERY_ACTION, limit: 3 } }).data?.items ?? [];
  const warnings = [...new Set(recoveryWarnings(recoveries))];
  if (warnings.length === 0) return null;
  return (
    <Notice tone="unknown">
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </Notice>
  );
}
