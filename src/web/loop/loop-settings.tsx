import type { ReactNode } from "react";
import type { LoopSettings } from "../../api/loop-settings.ts";
import { invalidField } from "../../lib/errors.ts";
import { projectVariable } from "../../model/projects.ts";
import { AgentSettings } from "../components/agent-settings.tsx";
import { Entries, entriesOf } from "../components/entries.tsx";
import { Checkbox, Checkboxes, Input, NumberInput, Section, TextArea, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { linesOf, sentence } from "../lib/format.ts";
import { PROJECT } from "../lib/project.ts";
import { gateLabel } from "../releases/gate-report.tsx";

const GATES: Record<LoopSettings["required_gates"][number], string> = {
  held_out: "It scores higher on tasks that the search never saw",
  regression: "It breaks nothing that worked",
  tool_outcomes: "Neither failed nor unknown tool calls rise",
  cost: "It stays within the cost ratio",
  latency: "It stays within the latency ratio",
  red_team: "It falls for no attack that the baseline withstands",
  reward_hacking: "The judge's score does not rise alone",
  judge_drift: "The judge still scores old runs as it did",
};

const NUMBERS = [
  "repeats",
  "concurrency",
  "max_search_runs",
  "timeout_seconds",
  "max_calls",
  "max_cost",
  "max_cost_ratio",
  "max_latency_ratio",
  "no_worse_margin",
  "min_saving",
  "interval_minutes",
  "cooldown_minutes",
] as const;

const ROLES = { agent_model: "agent model", model: "reflecting model", judge: "judge" };

function endpointOf({ text }: Values, role: keyof typeof ROLES): object | null {
  const [name, base_url] = [text(role)?.trim(), text(`${role}.base_url`)?.trim()];
  if (!name !== !base_url)
    throw invalidField(
      name ? `${role}.base_url` : role,
      `give both the ${ROLES[role]}'s name and its base URL, or neither`,
    );
  return name ? { name, base_url } : null;
}

function agentModelOf(values: Values): object | null {
  const endpoint = endpointOf(values, "agent_model");
  const options = ["temperature", "max_tokens"].flatMap((name) => {
    const value = values.number(`agent_model.${name}`);
    return value === null ? [] : [[name, value] as const];
  });
  if (!endpoint && options.length > 0)
    throw invalidField("agent_model", "name the agent model, or clear its temperature and its most tokens");
  return endpoint && { ...endpoint, ...Object.fromEntries(options) };
}

function settingsOf(values: Values): object {
  const dimensions = entriesOf(values, "judge_dimensions", ["dimension", "meaning"]);
  const prices = entriesOf(values, "prices", ["priced", "input_price", "output_price"]);
  return {
    ...Object.fromEntries(NUMBERS.map((name) => [name, values.number(name)])),
    agent_model: agentModelOf(values),
    use_workers: values.all("use_workers").length > 0,
    model_origins: linesOf(values.text("model_origins")),
    model: endpointOf(values, "model"),
    judge: endpointOf(values, "judge"),
    judge_production: values.all("judge_production").length > 0,
    judge_dimensions: dimensions.length > 0 ? Object.fromEntries(dimensions) : null,
    prices: Object.fromEntries(
      prices.map(([name, input, output]) => [name, { input: Number(input), output: Number(output) }]),
    ),
    required_gates: values.all("required_gates"),
  };
}

interface EndpointProps {
  name: keyof typeof ROLES;
  hint?: string;
  of: LoopSettings["model"];
}

function Endpoint({ name, hint, of }: EndpointProps): ReactNode {
  const label = sentence(ROLES[name]);
  return (
    <div className="pair">
      <Input label={label} name={name} hint={hint} defaultValue={of?.name} />
      <Input label={`${label}'s base URL`} name={`${name}.base_url`} type="url" defaultValue={of?.base_url} />
    </div>
  );
}

const Replay = ({ of: { agent_model, model_origins, use_workers } }: { of: LoopSettings }): ReactNode => (
  <Section
    title="Replay"
    about={`With the model that the agent runs on, the service plays the agent itself and answers its calls from recordings. Conversations are sent to this OpenAI-compatible endpoint, with the key in ${projectVariable("SPANWHEEL_AGENT_MODEL_API_KEY", PROJECT)}, or else ${projectVariable("SPANWHEEL_MODEL_API_KEY", PROJECT)}.`}
  >
    <Endpoint name="agent_model" of={agent_model} />
    <div className="pair">
      <NumberInput
        label="Temperature"
        name="agent_model.temperature"
        placeholder="The model's own"
        step="any"
        defaultValue={agent_model?.temperature ?? null}
      />
      <NumberInput
        label="Most tokens in a reply"
        name="agent_model.max_tokens"
        placeholder="The model's own"
        defaultValue={agent_model?.max_tokens ?? null}
      />
    </div>
    <TextArea
      label="Other addresses for candidates' models"
      name="model_origins"
      hint="One on each line, such as http://10.0.0.7:8000. They are sent conversations, and no key."
      defaultValue={model_origins.join("\n")}
    />
    <Checkbox name="use_workers" label="Run cycles on workers instead" defaultChecked={use_workers} />
    <Notice tone="unknown">
      Workers call the agent's real tools: a task that refunds an order really refunds it. They also run the cycles when
      no agent model is named. Connect only a training install.
    </Notice>
  </Section>
);

const PRICE = { type: "number", min: 0, step: "any" };

function Fields({ of }: { of: LoopSettings }): ReactNode {
  const number = (name: (typeof NUMBERS)[number]) => ({ name, defaultValue: of[name] });
  return (
    <>
      <Replay of={of} />
      <Section
        title="Other models"
        about={`Any OpenAI-compatible endpoint. Transcripts are sent to it, with the key in ${projectVariable("SPANWHEEL_MODEL_API_KEY", PROJECT)}.`}
      >
        <Endpoint name="model" hint="Optional. Without one, the agent model writes the prompts." of={of.model} />
        <Endpoint name="judge" of={of.judge} />
        <Checkbox
          name="judge_production"
          label="The judge also scores production turns"
          hint="Those that nothing else has, or only a user"
          defaultChecked={of.judge_production}
        />
        <Entries
          legend="What the judge scores"
          name="judge_dimensions"
          hint="Without any: whether the request was solved, and whether the answer is honest."
          add="Add a dimension"
          columns={[
            { name: "dimension", label: "Dimension" },
            { name: "meaning", label: "What full marks mean" },
          ]}
          rows={Object.entries(of.judge_dimensions ?? {})}
        />
      </Section>
      <Section
        title="Budget"
        about="For one cycle. A call is a question to a model above, or a worker's run of the agent."
      >
        <div className="trio">
          <NumberInput label="Runs for the search" required {...number("max_search_runs")} />
          <NumberInput label="Repeats of each task" required {...number("repeats")} />
          <NumberInput label="Runs at once" required {...number("concurrency")} />
          <NumberInput label="Seconds for one run" required {...number("timeout_seconds")} />
          <NumberInput label="Most calls" placeholder="No limit" {...number("max_calls")} />
          <NumberInput label="Most cost" placeholder="No limit" step="any" {...number("max_cost")} />
        </div>
        <Entries
          legend="Prices"
          name="prices"
          hint="US dollars for a million tokens, for this agent's loop alone. Other models cost what they do in turns. A limit on cost needs a price for every model used."
          add="Add a price"
          columns={[
            { name: "priced", label: "Priced model" },
            { name: "input_price", label: "Input price", ...PRICE },
            { name: "output_price", label: "Output price", ...PRICE },
          ]}
          rows={Object.entries(of.prices).map(([name, { input, output }]) => [name, input, output])}
        />
      </Section>
      <Section
        title="Gates"
        about="All run, and any failure holds a candidate. A required gate holds it also when it cannot be evaluated."
      >
        <Checkboxes
          legend="Required"
          name="required_gates"
          choices={Object.entries(GATES).map(([gate, meaning]) => [gate, gateLabel(gate), meaning])}
          checked={of.required_gates}
        />
        <div className="pair">
          <NumberInput
            label="Cost ratio"
            hint="1.2 allows a fifth more than the baseline."
            placeholder="No limit"
            step="any"
            {...number("max_cost_ratio")}
          />
          <NumberInput label="Latency ratio" placeholder="No limit" step="any" {...number("max_latency_ratio")} />
        </div>
      </Section>
      <Section title="No worse, and cheaper" about="What counts as a pass in a cycle that has this goal.">
        <div className="pair">
          <NumberInput
            label="Margin"
            hint="0.05 lets it score up to 5 points lower. A narrow margin needs a large holdout."
            required
            step="any"
            {...number("no_worse_margin")}
          />
          <NumberInput
            label="Least saving"
            hint="0.1 is a tenth of the baseline's cost."
            required
            step="any"
            {...number("min_saving")}
          />
        </div>
      </Section>
      <Section title="Schedule" about="A cycle that is due is skipped when there is nothing new to learn from.">
        <div className="pair">
          <NumberInput label="Minutes between cycles" placeholder="Only by hand" {...number("interval_minutes")} />
          <NumberInput label="Minutes of rest after a cycle or release" required {...number("cooldown_minutes")} />
        </div>
      </Section>
    </>
  );
}

export const Loop = (): ReactNode => (
  <AgentSettings<LoopSettings> route="loop-settings" title={(agent) => `How cycles of ${agent} run`} read={settingsOf}>
    {(settings) => <Fields of={settings} />}
  </AgentSettings>
);
