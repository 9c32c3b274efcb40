import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { TurnOutline } from "../../api/turns.ts";
import { api } from "../api/client.ts";
import { useSubmit } from "../api/submit.ts";
import { May } from "../components/access.tsx";
import { Failure } from "../components/states.tsx";
import { withParams } from "../lib/url.ts";

/** Leads to the turn's task, which is made if it has none. */
export function MakeTask({ turn: { id, agent, kind } }: { turn: TurnOutline }): ReactNode {
  const navigate = useNavigate();
  const { submit, isPending, error } = useSubmit<void>(async () => {
    const body = { trajectory_id: id };
    const task = await api.call("POST /v1/agents/:agent/tasks/from-turn", { params: { agent }, body });
    await navigate(withParams("/tasks", { agent, task: task.id }));
  });
  // A rollout is the run of a task already.
  if (kind === "rollout") return null;
  return (
    <May call="POST /v1/agents/:agent/tasks/from-turn">
      <Failure error={error} />
      <button type="button" className="button" aria-disabled={isPending} onClick={() => submit()}>
        Make a task
      </button>
    </May>
  );
}
