import type { ReactNode } from "react";
import type { Erased, Subject } from "../../api/privacy.ts";
import { describeLearner } from "../../api/privacy-text.ts";
import { api } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { DialogForm, Done, FormButton } from "../components/dialog.tsx";
import { type Choices, choicesOf, Input, Select, type Values } from "../components/form.tsx";
import { Facts } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Notice } from "../components/states.tsx";
import { formatCount, plural, sentence } from "../lib/format.ts";

const TYPES: Choices = [
  ["user", "A user"],
  ["conversation", "A conversation"],
  ["trace", "A trace"],
];

const describe = ({ type, id, agent }: Subject): string =>
  `the ${type} ${type === "user" ? id.replace(/^:/, "") : id}${type === "trace" ? "" : ` of ${agent ?? "every agent"}`}`;

const countsOf = ({ other_turns: _, ...erased }: Erased): [string, string][] =>
  Object.entries(erased).flatMap(([name, count]): [string, string][] =>
    typeof count === "number" && count > 0 ? [[sentence(name), formatCount(count)]] : [],
  );

const Counts = ({ of }: { of: Erased }): ReactNode => (
  <>
    <Facts of={Object.fromEntries(countsOf(of))} />
    {of.other_turns > 0 && (
      <Notice tone="unknown">
        This includes {plural(of.other_turns, "turn")} of others in the same traces, since a trace goes whole.
      </Notice>
    )}
    {of.learned_by.map((entry) => (
      <Notice key={entry.id} tone="unknown">
        {describeLearner(entry)}
      </Notice>
    ))}
    {of.served_lessons.length > 0 && (
      <Notice tone="unknown">
        The active release serves lessons written from these turns. They stay until you retire and erase them:
        {of.served_lessons.map((id) => (
          <PageLink key={id} className="cut mono" to={`/lessons/${id}`}>
            {id}
          </PageLink>
        ))}
      </Notice>
    )}
  </>
);

interface Props {
  label: string;
  title?: string;
  subjectOf(values: Values): Subject;
  onErased?(): unknown;
  /** The fields that name the subject. */
  children: ReactNode;
}

/** Shows what would go, and then erases the very subject that was shown. */
export function EraseButton({ subjectOf, onErased, ...button }: Props): ReactNode {
  async function preview(values: Values): Promise<ReactNode> {
    const subject = subjectOf(values);
    const counts = await api.call("POST /v1/erasures", { body: { ...subject, dry_run: true } });
    if (countsOf(counts).length + counts.served_lessons.length + counts.learned_by.length === 0)
      throw new Error(`nothing is stored for ${describe(subject)}`);
    return (
      <DialogForm submit="Erase for good" danger action={() => erase(subject)}>
        <p className="as-typed">Erasing {describe(subject)} cannot be undone. It removes:</p>
        <Counts of={counts} />
      </DialogForm>
    );
  }
  async function erase(subject: Subject): Promise<ReactNode> {
    const counts = await api.call("POST /v1/erasures", { body: subject });
    await onErased?.();
    return (
      <Done>
        <Notice tone="ok">Erased {describe(subject)}.</Notice>
        <Counts of={counts} />
        {!counts.files_rewritten && (
          <small>PostgreSQL's own files and log hold the deleted rows until the server writes over them.</small>
        )}
      </Done>
    );
  }
  return (
    <FormButton calls="POST /v1/erasures" {...button} className="small" submit="See what would go" action={preview} />
  );
}

function typedSubject({ text }: Values): Subject {
  const type = text("type") as Subject["type"];
  return { type, id: text("id")?.trim() ?? "", agent: type === "trace" ? undefined : text("agent") };
}

export const EraseAny = (): ReactNode => (
  <EraseButton label="Erase data" subjectOf={typedSubject}>
    <div className="pair">
      <Select label="What" name="type" choices={TYPES} />
      <Select
        label="Of"
        name="agent"
        choices={[["", "Every agent"], ...choicesOf(useAgents())]}
        hint="A trace goes whole, whoever is in it."
      />
    </div>
    <Input
      label="Its id"
      name="id"
      required
      hint="As a turn's page shows it. For a user on a channel, both: telegram:42."
    />
  </EraseButton>
);
