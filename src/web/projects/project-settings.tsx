import type { ReactNode } from "react";
import type { Project } from "../../api/projects.ts";
import { invalidField } from "../../lib/errors.ts";
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { FormButton } from "../components/dialog.tsx";
import { Input, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";
import { homeOf, PROJECT } from "../lib/project.ts";

function DeleteProject({ name }: { name: string }): ReactNode {
  async function remove({ text }: Values): Promise<void> {
    if (text("typed")?.trim() !== name) throw invalidField("typed", `must be ${name}`);
    await api.call("DELETE /v1/projects/:name", { params: { name } });
    if (name === PROJECT) location.assign("/settings/projects");
  }
  return (
    <FormButton
      calls="DELETE /v1/projects/:name"
      label="Delete"
      title={`Delete ${name}`}
      className="small"
      submit="Delete for good"
      danger
      action={remove}
    >
      <p>All its data, keys and roles are deleted, and only a backup can bring the data back.</p>
      <Input label="Type its name to go on" name="typed" autoComplete="off" required />
    </FormButton>
  );
}

const COLUMNS: Column<Project>[] = [
  { header: "Name", kind: "fill", cell: ({ name }) => <a href={homeOf(name)}>{name}</a> },
  { header: "Made", cell: ({ created_at }) => (created_at ? <Time at={created_at} /> : NONE) },
  { header: "Actions", kind: "actions", cell: ({ name }) => name !== DEFAULT_PROJECT && <DeleteProject name={name} /> },
];

const create = ({ text }: Values): Promise<Project> =>
  api.call("POST /v1/projects", { body: { name: text("name")?.trim() ?? "" } });

const NewProject = (): ReactNode => (
  <FormButton
    calls="POST /v1/projects"
    label="Make a project"
    className="small primary"
    submit="Make the project"
    action={create}
  >
    <p>A project has its own agents, data, settings, keys and people, and sees nothing of the others.</p>
    <Input label="Name" name="name" hint="Lower-case letters, digits, - and _." required />
  </FormButton>
);

export const Projects = (): ReactNode => (
  <Card title="Projects" actions={<NewProject />} flush>
    <Loaded query={useRoute("GET /v1/projects", {})}>
      {({ items }) => <Table label="Projects" columns={COLUMNS} rows={items} keyOf={({ name }) => name} />}
    </Loaded>
  </Card>
);
