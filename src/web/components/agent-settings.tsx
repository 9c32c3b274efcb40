import type { ReactNode } from "react";
import { agentPath } from "../api/client.ts";
import { Editing } from "./editing.tsx";
import { Form, type Values } from "./form.tsx";
import { Card } from "./layout.tsx";
import { OneAgent } from "./one-agent.tsx";

interface Props<Settings> {
  route: string;
  title(agent: string): string;
  read(values: Values): object;
  fields?: Record<string, string>;
  children(settings: Settings): ReactNode;
}

function SettingsForm<Settings extends object>({
  agent,
  route,
  title,
  read,
  fields,
  children,
}: Props<Settings> & { agent: string }): ReactNode {
  return (
    <Editing<Settings> path={agentPath(agent, route)}>
      {(settings, save) => (
        <Card title={title(agent)}>
          <Form
            submit="Save"
            success="Saved."
            fields={fields}
            action={(values) => save({ ...settings, ...read(values) })}
          >
            {children(settings)}
          </Form>
        </Card>
      )}
    </Editing>
  );
}

/** One agent's settings, which the service replaces whole. Those that the form does not show are sent back as they are. */
export function AgentSettings<Settings extends object>(props: Props<Settings>): ReactNode {
  return <OneAgent>{(agent) => <SettingsForm agent={agent} {...props} />}</OneAgent>;
}
