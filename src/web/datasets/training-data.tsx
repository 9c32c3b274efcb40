import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { pathOf } from "../../api/client.ts";
import type { ExportFormat, Manifest } from "../../api/datasets.ts";
import { api } from "../api/client.ts";
import { Done, FormButton } from "../components/dialog.tsx";
import { Checkbox, Select, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { PREFIX } from "../lib/project.ts";
import type { Params } from "../lib/url.ts";

const FORMATS: Record<ExportFormat, string> = {
  "trl-sft": "TRL SFT: well-scored turns",
  "trl-preference": "TRL preference: pairs of a better and a worse answer",
  "trl-unpaired": "TRL unpaired preference: answers labelled good or bad",
  openai: "OpenAI chat: well-scored turns",
  atif: "ATIF: whole trajectories, failed ones too",
};

function Planned({ manifest, href }: { manifest: Manifest; href: string }): ReactNode {
  const { format, examples, turns_used, turns_read, left_out } = manifest;
  return (
    <Done>
      <Notice tone={examples > 0 ? "ok" : "unknown"}>
        {plural(examples, "example")}, from {formatCount(turns_used)} of {plural(turns_read, "turn")}.
      </Notice>
      {left_out.map(({ reason, count, description }) => (
        <p key={reason} className="muted">
          {formatCount(count)} left out: {description}.
        </p>
      ))}
      {examples > 0 && (
        <a className="button" href={href} download>
          <Download /> {format}.jsonl
        </a>
      )}
    </Done>
  );
}

export function TrainingData({ scope }: { scope: Params }): ReactNode {
  async function plan({ text }: Values): Promise<ReactNode> {
    const input = { params: { format: text("format") ?? "" }, query: { ...scope, rollouts: text("rollouts") } };
    const manifest = await api.call("GET /v1/exports/:format/manifest", input);
    return <Planned manifest={manifest} href={PREFIX + pathOf("GET /v1/exports/:format", input)} />;
  }
  return (
    <FormButton
      calls="GET /v1/exports/:format"
      label="Export"
      title="Export training data"
      submit="See what it holds"
      action={plan}
    >
      <p>It takes the turns of {scope.agent ?? "every agent"} in the chosen time. Other filters do not apply.</p>
      <Select label="Format" name="format" choices={Object.entries(FORMATS)} />
      <Checkbox label="Include rollouts" name="rollouts" value="true" />
    </FormButton>
  );
}
