import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { CycleRequest } from "../../api/cycles.ts";
import type { LoopSettings } from "../../api/loop-settings.ts";
import { describeMargin } from "../../api/release-text.ts";
import { contendersAmong } from "../../api/tournament-text.ts";
import type { Goal } from "../../api/verdicts.ts";
import { invalidField } from "../../lib/errors.ts";
import { truncate } from "../../lib/text.ts";
import { SPLITS } from "../../model/tasks.ts";
import { api } from "../api/client.ts";
import { useLoopSettings, useReleases, useRoute } from "../api/queries.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { Checkbox, type Choices, Group, Select } from "../components/form.tsx";
import { Facts } from "../components/layout.tsx";
import { AgentLink } from "../components/links.tsx";
import { Failure, Loaded, Notice } from "../components/states.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";
import { RunsNeed, SettingsLink } from "./runner.tsx";

const TOURNAMENT = "tournament";

interface Props {
  agent: string;
  /** A release to measure. Without it, the operator chooses. */
  candidate?: string;
}

function Estimate({ agent, request }: { agent: string; request: CycleRequest }): ReactNode {
  const { data, error } = useRoute("GET /v1/agents/:agent/cycle-estimate", { params: { agent }, query: request });
  if (error) return <Failure error={error} />;
  return <Notice tone={data?.by === "workers" ? "unknown" : "info"}>{data?.summary ?? "Counting its runs…"}</Notice>;
}

function Start({ agent, candidate, settings }: Props & { settings: LoopSettings }): ReactNode {
  const navigate = useNavigate();
  const splits = useRoute("GET /v1/agents/:agent/tasks", { params: { agent }, query: { limit: 1 } }).data?.splits;
  const releases = useReleases(agent).data?.items ?? [];
  const [waiting, contenders] = [releases.filter(({ status }) => status === "candidate"), contendersAmong(releases)];
  const { judge, max_calls, max_cost } = settings;
  const model = settings.model ?? settings.agent_model;
  const aims: Choices = [
    ...(model ? [["", `Search for a better prompt with ${model.name}`] as const] : []),
    ...waiting.map(({ id, note }) => [id, `Measure: ${truncate(note ?? id, 70)}`] as const),
    ...(contenders.length > 1 ? [[TOURNAMENT, "A tournament: rank several candidates"] as const] : []),
  ];
  const [picked, setPicked] = useState<string>();
  // Blank for a search, and undefined if there is nothing to do.
  const aim = candidate ?? (aims.find(([id]) => id === picked) ?? aims[0])?.[0];
  const [goal, setGoal] = useState<Goal>("better");
  const goals: Choices = [
    ["better", "Better"],
    ["cheaper", `No worse (within ${describeMargin(settings.no_worse_margin)}), and cheaper`],
  ];
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const candidates = contenders.map(({ id }) => id).filter((id) => !leftOut.includes(id));
  const isTooFew = aim === TOURNAMENT && candidates.length < 2;
  const body: CycleRequest = aim === TOURNAMENT ? { candidates, goal } : aim ? { candidate: aim, goal } : {};
  async function start(): Promise<void> {
    if (isTooFew) throw invalidField("candidates", "choose at least two");
    const { id } = await api.call("POST /v1/agents/:agent/cycles", { params: { agent }, body });
    await navigate(withParams(`/cycles/${id}`, { agent }));
  }
  const ceilings = [max_calls && plural(max_calls, "call"), max_cost && `a cost of ${max_cost}`].filter(Boolean);
  return (
    <DialogForm submit="Start" action={start}>
      {!candidate && aims.length > 0 && (
        <Select
          label="What it does"
          name="candidate"
          choices={aims}
          value={aim}
          onChange={({ target }) => setPicked(target.value)}
        />
      )}
      {aim === TOURNAMENT && (
        <Group legend="Candidates" name="candidates">
          {contenders.map(({ id, note, model }) => (
            <Checkbox
              key={id}
              name="candidates"
              label={truncate(note ?? id, 70)}
              hint={model?.name}
              checked={candidates.includes(id)}
              onChange={({ target }) =>
                setLeftOut(target.checked ? leftOut.filter((other) => other !== id) : [...leftOut, id])
              }
            />
          ))}
        </Group>
      )}
      {aim && (
        <Select
          label="To pass, it must be"
          name="goal"
          choices={goals}
          value={goal}
          onChange={({ target }) => setGoal(target.value as Goal)}
        />
      )}
      {!candidate && !model && (
        <Notice>
          A search needs the agent's model, or a reflecting model. Name one in the <SettingsLink agent={agent} />.
        </Notice>
      )}
      <Facts
        of={{
          Tasks: splits && (
            <AgentLink agent={agent} to="/tasks">
              {SPLITS.map((split) => `${formatCount(splits[split])} ${split}`).join(", ")}
            </AgentLink>
          ),
          "Scored by": judge ? `each task's checks, and ${judge.name}` : "each task's checks",
          Ceiling: ceilings.join(" or ") || "none",
        }}
      />
      {aim !== undefined && !isTooFew && <Estimate agent={agent} request={body} />}
      <RunsNeed agent={agent} />
      <p className="muted">Production changes only if a person approves the result.</p>
    </DialogForm>
  );
}

function WithSettings(props: Props): ReactNode {
  return <Loaded query={useLoopSettings(props.agent)}>{(settings) => <Start {...props} settings={settings} />}</Loaded>;
}

export const StartCycle = (props: Props): ReactNode => (
  <DialogButton
    calls="POST /v1/agents/:agent/cycles"
    label={props.candidate ? "Measure it" : "Start a cycle"}
    title={props.candidate ? "Measure this candidate" : "Start a cycle"}
    className={props.candidate ? "small" : "primary"}
  >
    <WithSettings {...props} />
  </DialogButton>
);
