import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { Finding } from "../../api/findings.ts";
import type { FindingWork } from "../../api/improve-finding.ts";
import { api } from "../api/client.ts";
import { useSubmit } from "../api/submit.ts";
import { May } from "../components/access.tsx";
import { Card } from "../components/layout.tsx";
import { AgentLink } from "../components/links.tsx";
import { Failure, Notice } from "../components/states.tsx";
import { plural } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";

export function ImproveFinding({ finding: { id, agent } }: { finding: Finding }): ReactNode {
  const navigate = useNavigate();
  const [work, setWork] = useState<FindingWork>();
  const { submit, isPending, error } = useSubmit<void>(async () => {
    setWork(undefined);
    const done = await api.call("POST /v1/findings/:id/improve", { params: { id }, body: { agent } });
    if (done.cycle) await navigate(withParams(`/cycles/${done.cycle.id}`, { agent }));
    else setWork(done);
  });
  return (
    <May call="POST /v1/findings/:id/improve">
      <Card title="Improve on it">
        <p className="muted">
          Its turns become tasks, beside guards that went well, and a cycle looks for a better prompt. Production
          changes only if a person approves the result.
        </p>
        <button type="button" className="button primary" aria-disabled={isPending} onClick={() => submit()}>
          Make tasks and start a cycle
        </button>
        <Failure error={error} />
        {work && (
          <Notice tone="unknown">
            <b>{plural(work.tasks.added, "task")} added, and no cycle began.</b>
            {`\n${work.note ?? ""}\n`}
            <AgentLink agent={agent} to="/tasks">
              See the tasks
            </AgentLink>
          </Notice>
        )}
      </Card>
    </May>
  );
}
