import type { ReactNode } from "react";
import type { Fault, Origin, TaskView } from "../../api/tasks.ts";
import { FINDINGS, typeOfFinding } from "../../model/findings.ts";
import { api } from "../api/client.ts";
import { ConfirmButton, DialogButton } from "../components/dialog.tsx";
import { TurnLink } from "../components/links.tsx";
import { Id, Time } from "../components/text.tsx";
import { TaskFacts } from "./task-details.tsx";
import { EditTask } from "./task-form.tsx";

const FAULTS: Record<Fault, string> = {
  failed_turn: "failed",
  failed_tool_call: "had a failed tool call",
  low_reward: "had a low reward",
  complained: "drew a complaint",
  corrected: "was corrected",
};

function Source({ origin }: { origin: Origin }): ReactNode {
  if (origin.type !== "mined") return origin.type === "drafted" ? `Drafted by ${origin.model}` : "Imported";
  const titles = new Set(origin.findings?.map((id) => FINDINGS[typeOfFinding(id)].title));
  return (
    <p>
      <TurnLink id={origin.trajectory_id}>A recorded turn</TurnLink>
      {origin.faults.length > 0 && ` that ${origin.faults.map((fault) => FAULTS[fault]).join(" and ")}`}
      {[...titles].map((title) => `. ${title}`).join("")}
    </p>
  );
}

interface Props {
  agent: string;
  task: TaskView;
  onRemoved?(): unknown;
}

/** All of a stored task, and what can be done with it. */
export function WholeTask({ agent, task, onRemoved }: Props): ReactNode {
  async function remove(): Promise<void> {
    await api.call("DELETE /v1/agents/:agent/tasks/:id", { params: { agent, id: task.id } });
    await onRemoved?.();
  }
  const more = {
    From: <Source origin={task.origin} />,
    Group: task.group,
    Added: <Time at={task.created_at} />,
    Edited: task.edited_at && <Time at={task.edited_at} />,
    Id: <Id value={task.id} name="id" />,
  };
  return (
    <>
      <TaskFacts task={task} more={more} />
      <div className="row">
        <DialogButton calls="PATCH /v1/agents/:agent/tasks/:id" label="Edit" title="Edit this task" className="small">
          <EditTask agent={agent} task={task} />
        </DialogButton>
        <ConfirmButton
          calls="DELETE /v1/agents/:agent/tasks/:id"
          label="Remove"
          title="Remove this task"
          action={remove}
        >
          Mining and drafting will not bring it back. The removal goes in the audit log.
        </ConfirmButton>
      </div>
    </>
  );
}
