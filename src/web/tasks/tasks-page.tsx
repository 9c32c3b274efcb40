import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Split, TaskView } from "../../api/tasks.ts";
import { SPLITS } from "../../model/tasks.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Fold } from "../components/fold.tsx";
import { Card, CountTabs, Page } from "../components/layout.tsx";
import { AgentPage } from "../components/one-agent.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { Pager } from "../components/table.tsx";
import { useUrlState, withParams } from "../lib/url.ts";
import { AddTasks } from "./add-tasks.tsx";
import { checksOf } from "./task-details.tsx";
import { WholeTask } from "./task-view.tsx";

const USES: Record<Split, string> = {
  train: "The reflecting model reads the runs on these, and writes new prompts from them.",
  validation: "These rank the prompts that a search finds.",
  holdout: "No search sees these. They decide whether a candidate passes.",
};

const SplitBadge = ({ split }: { split: Split }): ReactNode => (
  <Badge tone={split === "holdout" ? "info" : "neutral"}>{split}</Badge>
);

function TaskItem({ agent, task }: { agent: string; task: TaskView }): ReactNode {
  const line = (
    <>
      <span className="grow cut">{task.input}</span>
      {task.guard && <Badge>guard</Badge>}
      <span className="aside-text cut">
        {checksOf(task.expect)
          .map(({ text }) => text)
          .join("; ") || "no checks"}
      </span>
      <span className="tag">{task.origin.type}</span>
      <span className="tag">
        <SplitBadge split={task.split} />
      </span>
    </>
  );
  return (
    <Fold line={line}>
      <WholeTask agent={agent} task={task} />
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

function TaskPage({ agent, id }: { agent: string; id: string }): ReactNode {
  const navigate = useNavigate();
  const query = useRoute("GET /v1/agents/:agent/tasks/:id", { params: { agent, id } });
  const [task, list] = [query.data, withParams("/tasks", { agent })];
  const lead = task && (
    <div className="row">
      <SplitBadge split={task.split} /> {USES[task.split]}
    </div>
  );
  return (
    <Page title={`A task of ${agent}`} parent={{ label: "Tasks", to: list }} lead={lead}>
      <Loaded query={query}>
        {(data) => (
          <Card>
            <WholeTask key={id} agent={agent} task={data} onRemoved={() => navigate(list, { replace: true })} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}

export function TasksPage(): ReactNode {
  // An id is any text, and in the path one with a dot would be taken for a file's name.
  const { agent: chosen, task } = useUrlState().params;
  if (chosen && task) return <TaskPage agent={chosen} id={task} />;
  return (
    <AgentPage
      title="Tasks"
      lead="Requests that a cycle runs the agent on, each with its checks."
      actions={(agent) => <AddTasks agent={agent} />}
    >
      {(agent) => <Tasks agent={agent} />}
    </AgentPage>
  );
}
