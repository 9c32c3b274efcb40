import type { ReactNode } from "react";
import type { MemorySettings } from "../../api/memory.ts";
import { AgentSettings } from "../components/agent-settings.tsx";
import { Checkbox, Input, NumberInput, Section, type Values } from "../components/form.tsx";

const settingsOf = ({ text, number }: Values): object => ({
  namespace: text("namespace")?.trim() ?? null,
  holdout_rate: (number("holdout_percent") ?? 0) / 100,
  explore_rate: (number("explore_percent") ?? 0) / 100,
  max_tokens: number("max_tokens"),
  min_relevance: number("min_relevance"),
  max_memories: number("max_memories"),
  reflect: text("reflect") !== undefined,
  max_reflections: number("max_reflections"),
});

const percentOf = (share: number): number => Number((share * 100).toPrecision(12));

const Fields = (of: MemorySettings): ReactNode => (
  <>
    <Section title="Recall" about="What a turn is told of lessons and of its user's memories.">
      <div className="trio">
        <NumberInput label="Most tokens" name="max_tokens" required defaultValue={of.max_tokens} />
        <NumberInput
          label="Least relevance"
          name="min_relevance"
          required
          max={1}
          step="any"
          defaultValue={of.min_relevance}
          hint="From 0 to 1."
        />
        <NumberInput
          label="Percent held out"
          name="holdout_percent"
          required
          max={100}
          step="any"
          defaultValue={percentOf(of.holdout_rate)}
          hint="These conversations get no lessons."
        />
      </div>
    </Section>
    <Section
      title="Exploring"
      about="A ranker learns from recalls that chance has changed. Above 0, production turns miss some lessons and memories that would have helped."
    >
      <div className="trio">
        <NumberInput
          label="Percent explored"
          name="explore_percent"
          required
          max={50}
          step="any"
          defaultValue={percentOf(of.explore_rate)}
          hint="How often each is left out, or a runner-up told."
        />
      </div>
    </Section>
    <Section
      title="Learning"
      about="Switched on, this sends turns that went wrong to the model. Corrections become proposed lessons without it."
    >
      <Checkbox
        name="reflect"
        label="The loop's reflecting model writes lessons from failures"
        defaultChecked={of.reflect}
      />
      <div className="trio">
        <NumberInput label="Model calls a day" name="max_reflections" required defaultValue={of.max_reflections} />
        <NumberInput label="Memories for each user" name="max_memories" required defaultValue={of.max_memories} />
      </div>
    </Section>
    <Section title="Sharing" about="Agents with the same namespace recall each other's lessons and memories.">
      <Input label="Namespace" name="namespace" placeholder="None" defaultValue={of.namespace ?? ""} />
    </Section>
  </>
);

export const Memory = (): ReactNode => (
  <AgentSettings<MemorySettings>
    route="memory-settings"
    title={(agent) => `How ${agent} recalls and learns`}
    read={settingsOf}
    fields={{ holdout_rate: "holdout_percent", explore_rate: "explore_percent" }}
  >
    {(settings) => <Fields {...settings} />}
  </AgentSettings>
);
