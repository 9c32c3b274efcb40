import type { ReactNode } from "react";
import { useParams } from "react-router";
import { describeExamples, describeLoss, STAGE_TITLES } from "../../api/training-text.ts";
import type { Round, Training } from "../../api/trainings.ts";
import { shellWord } from "../../lib/terminal/shell-word.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { ConfirmButton } from "../components/dialog.tsx";
import { Card, Facts, Page } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Id, TimeBy } from "../components/text.tsx";
import { formatLatency, fullSentence, NONE } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";
import { RUNNING_POLL_MS } from "../loop/cycle-parts.tsx";
import { LossChart } from "./loss-chart.tsx";
import { TrainingBadge } from "./training-parts.tsx";

const COLUMNS: Column<Round & { number: number }>[] = [
  { header: "Round", cell: ({ number }) => number },
  {
    header: "Tasks solved",
    cell: ({ tasks_solved, tasks_tried }) => (tasks_tried > 0 ? `${tasks_solved} of ${tasks_tried}` : NONE),
  },
  { header: "Examples", kind: "prose", cell: ({ examples }) => describeExamples(examples) || NONE },
  { header: "Loss", kind: "prose", cell: (round) => describeLoss(round) || NONE },
];

function Open({ id, agent, running, progress }: Training): ReactNode {
  const { stage = "setup", done = 0, total = 0, error } = progress ?? {};
  const stop = (
    <ConfirmButton
      calls="POST /v1/trainings/:id/cancel"
      label="Stop it"
      title="Stop this training"
      action={() => api.call("POST /v1/trainings/:id/cancel", { params: { id } })}
    >
      Its trainer deletes the examples and checkpoints, and it cannot be resumed.
    </ConfirmButton>
  );
  return (
    <Card title={`${STAGE_TITLES[stage]}${total > 0 ? `: ${done} of ${total}` : ""}`} actions={stop}>
      <progress aria-label="Done of this stage" value={done} max={total || 1} />
      {error && <Notice tone="failed">{fullSentence(error)}</Notice>}
      {!running && (
        <p>
          Its trainer has stopped. Resume it on the same machine, with <code>spanwheel train {shellWord(agent)}</code>.
        </p>
      )}
    </Card>
  );
}

function Details(training: Training): ReactNode {
  const { id, options, progress, ending, started_at, started_by, ended_at, cycle_id } = training;
  const rounds = progress?.rounds ?? [];
  return (
    <div className="with-aside">
      <div className="stack">
        {ending ? (
          <Notice tone={ending.status === "failed" ? "failed" : "info"}>{ending.note}</Notice>
        ) : (
          <Open {...training} />
        )}
        <LossChart rounds={rounds} />
        {rounds.length > 0 && (
          <Card title="Rounds" flush>
            <Table
              label="Rounds"
              columns={COLUMNS}
              rows={rounds.map((round, at) => ({ ...round, number: at + 1 }))}
              keyOf={({ number }) => number}
            />
          </Card>
        )}
      </div>
      <Card title="This training">
        <Facts
          of={{
            Id: <Id value={id} name="id" />,
            Started: <TimeBy at={started_at} by={started_by} />,
            Took: ended_at && formatLatency(Date.parse(ended_at) - Date.parse(started_at)),
            Base: options.base,
            Teacher: options.teacher,
            "Must be": options.goal === "cheaper" ? "No worse, and cheaper" : "Better",
            Device: progress?.device,
            Server: `${options.server} at ${options.base_url}`,
            Sources: rounds.some(({ examples }) => describeExamples(examples)) && (
              <PageLink to={`/ledger/${id}`}>What it learned from</PageLink>
            ),
            Cycle: cycle_id && <PageLink to={`/cycles/${cycle_id}`}>How it was measured</PageLink>,
          }}
        />
      </Card>
    </div>
  );
}

export function TrainingPage(): ReactNode {
  const query = useRoute(
    "GET /v1/trainings/:id",
    { params: { id: useParams().id ?? "" } },
    { refetchInterval: ({ state }) => state.data?.ending === null && RUNNING_POLL_MS },
  );
  const training = query.data;
  return (
    <Page
      title={training ? `A training of ${training.agent}` : "Training"}
      parent={{ label: "Training", to: withParams("/trainings", { agent: training?.agent }) }}
      lead={training && <TrainingBadge training={training} />}
      actions={
        training?.release_id && (
          <PageLink className="button primary" to={`/releases/${training.release_id}`}>
            Review the release
          </PageLink>
        )
      }
    >
      <Loaded query={query}>{(data) => <Details {...data} />}</Loaded>
    </Page>
  );
}
