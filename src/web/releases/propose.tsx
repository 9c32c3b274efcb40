import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { BodyOf } from "../../api/client.ts";
import type { ReleaseView } from "../../api/releases.ts";
import { api } from "../api/client.ts";
import { FormButton } from "../components/dialog.tsx";
import { type Choices, Input, Select, TextArea, type Values } from "../components/form.tsx";

const MODES: Choices = [
  ["append", "Add it to the agent's own prompt"],
  ["replace", "Replace the agent's own prompt, tool instructions included"],
];

const ROUTE = "POST /v1/agents/:agent/releases";
const FIELDS = { "model.provider": "source", "model.base_url": "source" };

/** Starts from the active release, since a new one takes its place whole. */
export function Propose({ agent, active }: { agent: string; active: ReleaseView | undefined }): ReactNode {
  const navigate = useNavigate();
  const { prompt, model } = active ?? {};
  const servedBy = model && ("provider" in model ? model.provider : model.base_url);

  function modelOf({ text }: Values): object | undefined {
    const [name, source] = [text("model")?.trim(), text("source")?.trim()];
    if (!name && !source) return undefined;
    if (source && source === servedBy) return { ...model, name };
    return source?.includes("://") ? { name, base_url: source } : { name, provider: source };
  }
  async function propose(values: Values): Promise<void> {
    const text = values.text("prompt");
    const prompt = text && { text, mode: values.text("mode") };
    // The service says what is wrong with what was typed.
    const body = { prompt, model: modelOf(values), note: values.text("note") } as BodyOf<typeof ROUTE>;
    const { id } = await api.call(ROUTE, { params: { agent }, body });
    await navigate(`/releases/${id}`);
  }
  return (
    <FormButton
      calls={ROUTE}
      label="Propose a release"
      className="small"
      title={`Propose a release for ${agent}`}
      submit="Propose"
      action={propose}
      fields={FIELDS}
    >
      <TextArea label="Prompt" name="prompt" rows={7} defaultValue={prompt?.text} />
      <Select label="How it applies" name="mode" choices={MODES} defaultValue={prompt?.mode} />
      <div className="pair">
        <Input label="Model" name="model" defaultValue={model?.name} hint="Blank keeps the agent's own." />
        <Input label="Its provider, or base URL" name="source" defaultValue={servedBy ?? ""} />
      </div>
      <Input label="Note" name="note" hint="Why it is proposed. Nothing changes until it is approved." />
    </FormButton>
  );
}
