import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { pathOf } from "../../api/client.ts";
import type { ExportFormat, Manifest } from "../../api/datasets.ts";
import { api } from "../api/client.ts";
import { DialogButton, Done } from "../components/dialog.tsx";
import { Checkbox, Form, Select, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { formatCount, plural } from "../lib/format.ts";
import type { Params } from "../lib/url.ts";

const FORMATS: Record<ExportFormat, string> = {
  "trl-sft": "TRL SFT: well-scored turns",
  "trl-preference": "TRL preference: pairs of a better and a worse answer",
  "trl-unpaired": "TRL unpaired preference: answers labelled good or bad",
  openai: "OpenAI chat: well-scored turns",
  atif: "ATIF: whole trajectories, failed ones too",
};

function Export({ scope, close }: { scope: Params; close(): void }): ReactNode {
  const [planned, setPlanned] = useState<{ manifest: Manifest; href: string }>();
  async function plan({ text }: Values): Promise<void> {
    const input = { params: { format: text("format") ?? "" }, query: { ...scope, rollouts: text("rollouts") } };
    const manifest = await api.call("GET /v1/exports/:format/manifest", input);
    setPlanned({ manifest, href: pathOf("GET /v1/exports/:format", input) });
  }
  if (!planned) {
    return (
      <Form submit="See what it holds" action={plan} onCancel={close}>
        <p>It takes the turns of {scope.agent ?? "every agent"} in the chosen time. Other filters do not apply.</p>
        <Select label="Format" name="format" choices={Object.entries(FORMATS)} />
        <Checkbox label="Include rollouts" name="rollouts" value="true" />
      </Form>
    );
  }
  const { format, examples, turns_used, turns_read, left_out } = planned.manifest;
  return (
    <Done close={close}>
      <Notice tone={examples > 0 ? "ok" : "unknown"}>
        {plural(examples, "example")}, from {formatCount(turns_used)} of {plural(turns_read, "turn")}.
      </Notice>
      {left_out.map(({ reason, count, description }) => (
        <p key={reason} className="muted">
          {formatCount(count)} left out: {description}.
        </p>
      ))}
      {examples > 0 && (
        <a className="button" href={planned.href} download>
          <Download /> {format}.jsonl
        </a>
      )}
    </Done>
  );
}

export const TrainingData = ({ scope }: { scope: Params }): ReactNode => (
  <DialogButton label="Export" title="Export training data">
    {(close) => <Export scope={scope} close={close} />}
  </DialogButton>
);
