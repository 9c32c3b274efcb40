import type { ReactNode } from "react";
import type { Fault, Origin, Split, TaskView } from "../../api/tasks.ts";
import { SPLITS } from "../../model/tasks.ts";
import { api } from "../api/client.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton, DialogButton } from "../components/dialog.tsx";
import { Fold } from "../components/fold.tsx";
import { Card, CountTabs } from "../components/layout.tsx";
import { TurnLink } from "../components/links.tsx";
import { AgentPage } from "../components/one-agent.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { Pager } from "../components/table.tsx";
import { Id, Time } from "../components/text.tsx";
import { useUrlState } from "../lib/url.ts";
import { AddTasks } from "./add-tasks.tsx";
import { checksOf, TaskFacts } from "./task-details.tsx";
import { EditTask } from "./task-form.tsx";

const USES: Record<Split, string> = {
  train: "The reflecting model reads the runs on these, and writes new prompts from them.",
  validation: "These rank the prompts that a search finds.",
  holdout: "No search sees these. They decide whether a candidate passes.",
};

const FAULTS: Record<Fault, string> = {
  failed_turn: "failed",
  failed_tool_call: "had a failed tool call",
  low_reward: "had a low reward",
  complained: "the user complained",
  corrected: "was corrected",
};

function Source({ origin }: { origin: Origin }): ReactNode {
  if (origin.type !== "mined") return origin.type === "drafted" ? `Drafted by ${origin.model}` : "Imported";
  return (
    <>
      <TurnLink id={origin.trajectory_id}>A recorded turn</TurnLink>
      {origin.faults.length > 0 && ` that ${origin.faults.map((fault) => FAULTS[fault]).join(" and ")}`}
    </>
  );
}

function TaskItem({ agent, task }: { agent: string; task: TaskView }): ReactNode {
  const line = (
    <>
      <span className="grow cut">{task.input}</span>
      <span className="aside-text cut">{checksOf(task.expect).join("; ") || "no checks"}</span>
      <span className="tag">{task.origin.type}</span>
      <span className="tag">
        <Badge tone={task.split === "holdout" ? "info" : "neutral"}>{task.split}</Badge>
      </span>
    </>
  );
  const remove = (): Promise<void> =>
    api.call("DELETE /v1/agents/:agent/tasks/:id", { params: { agent, id: task.id } });
  const more = {
    From: <Source origin={task.origin} />,
    Group: task.group,
    Added: <Time at={task.created_at} />,
    Edited: task.edited_at && <Time at={task.edited_at} />,
    Id: <Id value={task.id} name="id" />,
  };
  return (
    <Fold line={line}>
      <TaskFacts task={task} more={more} />
      <div className="row">
        <DialogButton label="Edit" title="Edit this task" className="small">
          <EditTask agent={agent} task={task} />
        </DialogButton>
        <ConfirmButton label="Remove" title="Remove this task" action={remove}>
          Mining and drafting will not bring it back. The removal goes in the audit log.
        </ConfirmButton>
      </div>
    </Fold>
  );
}

function Tasks({ agent }: { agent: string }): ReactNode {
  const { params } = useUrlState();
  const split = SPLITS.find((name) => name === params.split);
  const query = { split: params.split, cursor: params.cursor };
  const tasks = useRoute("GET /v1/agents/:agent/tasks", { params: { agent }, query }, FOLLOWING);
  return (
    <Loaded query={tasks}>
      {(list) => (
        <>
          <div className="row tab-bar">
            <CountTabs name="split" label="Splits" values={SPLITS} counts={list.splits} />
            {split && <small>{USES[split]}</small>}
          </div>
          <Card flush>
            {list.items.length === 0 ? (
              <Empty title="No tasks">Mine them from recorded turns, import a file, or have a model draft some.</Empty>
            ) : (
              <ol className="folds" aria-label="Tasks">
                {list.items.map((task) => (
                  <TaskItem key={task.id} agent={agent} task={task} />
                ))}
              </ol>
            )}
          </Card>
          <Pager next={list.next_cursor} labels={["First", "Next"]} />
        </>
      )}
    </Loaded>
  );
}

export const TasksPage = (): ReactNode => (
  <AgentPage
    title="Tasks"
    lead="Requests that a cycle runs the agent on, each with its checks."
    actions={(agent) => <AddTasks agent={agent} />}
  >
    {(agent) => <Tasks agent={agent} />}
  </AgentPage>
);
