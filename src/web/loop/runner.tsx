// Who runs an agent's tasks: the service by replay, or a worker.

import type { ReactNode } from "react";
import { useLoopSettings } from "../api/queries.ts";
import { AgentLink } from "../components/links.tsx";
import { PROJECT_FLAG } from "../lib/project.ts";

export const SettingsLink = ({ agent }: { agent: string }): ReactNode => (
  <AgentLink agent={agent} to="/settings/loop">
    loop settings
  </AgentLink>
);

/** Says nothing where replay is set, since nothing more is needed then. */
export function RunsNeed({ agent }: { agent: string }): ReactNode {
  const settings = useLoopSettings(agent).data;
  if (!settings || (settings.agent_model && !settings.use_workers)) return null;
  return (
    <p className="muted">
      {settings.use_workers ? (
        "Runs need"
      ) : (
        <>
          Runs need the agent's model in the <SettingsLink agent={agent} />, or
        </>
      )}{" "}
      a worker on a training install: <code>spanwheel connect openclaw --rollout{PROJECT_FLAG}</code>, or the same with{" "}
      <code>dsh</code>
    </p>
  );
}
