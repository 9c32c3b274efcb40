import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { type Choices, choicesOf, Input, Select, type Values } from "../components/form.tsx";
import { type RuleDraft, RulePreview } from "./rule-preview.tsx";

interface Target {
  tool?: string;
  agent?: string;
}

const TYPES: Choices = [
  ["returned", "Returning without an error is success"],
  ["field", "A field of the result tells"],
  ["exit_codes", "Some exit codes are success"],
  ["ignore_error_text", "Text that reads like an error is no failure"],
];
const OUTCOMES = ["ok", "failed"] as const;
const SETTLED = choicesOf(OUTCOMES);

/** Undefined until the form says enough to be a rule. The service checks the rest. */
function draftOf({ text }: Values): RuleDraft | undefined {
  const typed = (name: string): string | undefined => text(name)?.trim();
  const [type, tool, path, equals, codes] = ["type", "tool", "path", "equals", "codes"].map(typed);
  if (!tool) return undefined;
  const target = { tool, agent: text("agent") };
  if (type === "returned" || type === "ignore_error_text") return { type, ...target };
  const [outcome, otherwise] = ["outcome", "otherwise"].map((name) => OUTCOMES.find((known) => known === text(name)));
  if (type === "field") return path && equals ? { type, ...target, path, equals, outcome, otherwise } : undefined;
  const numbers = codes?.split(/[,;\s]+/).filter(Boolean);
  return numbers && { type: "exit_codes", ...target, codes: numbers.map(Number), command: typed("command") };
}

const FIELDS: Record<string, ReactNode> = {
  field: (
    <div className="pair" key="field">
      <Input label="Field" name="path" required placeholder="job.state" />
      <Input label="Equals" name="equals" required placeholder="done" />
      <Select label="Then the call is" name="outcome" choices={SETTLED} />
      <Select label="With another value it is" name="otherwise" choices={[["", "left as it is"], ...SETTLED]} />
    </div>
  ),
  exit_codes: (
    <div className="pair" key="exit_codes">
      <Input label="Exit codes" name="codes" required placeholder="1, 2" />
      <Input label="Only from the program" name="command" placeholder="grep" />
    </div>
  ),
};

function RuleForm({ tool, agent }: Target): ReactNode {
  const [type, setType] = useState("returned");
  const [draft, setDraft] = useState<RuleDraft | undefined>(tool ? { type: "returned", tool, agent } : undefined);
  const agents = choicesOf(useAgents());
  const add = (values: Values): Promise<unknown> => api.call("POST /v1/rules", { body: draftOf(values) });
  return (
    <DialogForm submit="Add the rule" action={add} onChange={(values) => setDraft(draftOf(values))}>
      <div className="pair">
        <Input label="Tool" name="tool" required defaultValue={tool} hint="* stands for any characters." />
        <Select label="For" name="agent" defaultValue={agent} choices={[["", "Every agent"], ...agents]} />
      </div>
      <Select label="Rule" name="type" choices={TYPES} value={type} onChange={({ target }) => setType(target.value)} />
      {FIELDS[type]}
      <RulePreview draft={draft} />
    </DialogForm>
  );
}

export const AddRule = ({ label, className, ...target }: Target & { label: string; className: string }): ReactNode => (
  <DialogButton calls="POST /v1/rules" label={label} className={className} title="Add an outcome rule">
    <RuleForm {...target} />
  </DialogButton>
);
