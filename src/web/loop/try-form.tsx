import { type ReactNode, useState } from "react";
import type { AgentProfile } from "../../api/profile.ts";
import type { TurnChange } from "../../api/try-turn.ts";
import type { TurnOutline } from "../../api/turns.ts";
import type { ReleasePrompt } from "../../model/release-content.ts";
import { type Choices, Form, Input, Select, TextArea, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { editablePrompt, wholePrompt } from "../lib/prompts.ts";

type Mode = ReleasePrompt["mode"];

const MODES: Choices = [
  ["append", "Add to the agent's own prompt"],
  ["replace", "Edit the whole prompt"],
];

interface Props {
  turn: TurnOutline;
  profile: AgentProfile;
  /** The prompt of the release that the turn ran. */
  ranWith: ReleasePrompt | null;
  /** The name of `agent_model`. */
  model: string;
  onTry(change: TurnChange): Promise<void>;
}

export function TryForm({ turn, profile, ranWith, model, onTry }: Props): ReactNode {
  const [own] = useState(editablePrompt(turn, profile.system_prompt));
  const [mode, setMode] = useState<Mode>(ranWith?.mode ?? "append");
  // Each way keeps its text while the other is chosen.
  const [texts, setTexts] = useState<Record<Mode, string>>({
    append: ranWith?.mode === "append" ? ranWith.text : "",
    replace: wholePrompt(own, ranWith),
  });
  const isWhole = mode === "replace";

  function replay(values: Values): Promise<void> {
    const text = texts[mode].trim();
    const isOwn = text === "" || (isWhole && text === own);
    return onTry({ prompt: isOwn ? null : { text, mode }, model: values.text("model")?.trim() });
  }
  return (
    <Form submit="Replay" action={replay}>
      <div className="pair">
        <Select label="Prompt" choices={MODES} value={mode} onChange={({ target }) => setMode(target.value as Mode)} />
        <Input label="Model" name="model" placeholder={model} hint="Another name at the agent model's address." />
      </div>
      {isWhole && own === null && <Notice tone="unknown">The agent's own prompt was not recorded.</Notice>}
      {isWhole && own !== null && !profile.fixed_prompt && (
        <Notice tone="unknown">
          This agent's prompt differs from turn to turn, or was cut short. A release that replaces it sends this text
          every time.
        </Notice>
      )}
      <TextArea
        label={isWhole ? "The whole prompt" : "Added instructions"}
        name="prompt"
        className="mono"
        rows={isWhole ? 16 : 4}
        required={isWhole}
        hint={isWhole ? undefined : "Leave it blank to replay the agent's own prompt."}
        value={texts[mode]}
        onChange={({ target }) => setTexts({ ...texts, [mode]: target.value })}
      />
    </Form>
  );
}
