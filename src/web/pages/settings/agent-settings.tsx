import type { ReactNode } from "react";
import { agentPath, send } from "../../api/client.ts";
import { UNCACHED, useApi } from "../../api/queries.ts";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/layout.tsx";
import { OneAgent } from "../../components/one-agent.tsx";
import { Loaded } from "../../components/states.tsx";

interface Props<Settings> {
  route: string;
  title(agent: string): string;
  read(values: Values): object;
  children(settings: Settings): ReactNode;
}

function SettingsForm<Settings extends object>({
  agent,
  route,
  title,
  read,
  children,
}: Props<Settings> & { agent: string }): ReactNode {
  const path = agentPath(agent, route);
  const query = useApi<Settings>(path, {}, UNCACHED);
  return (
    <Loaded query={query}>
      {(settings) => (
        <Card title={title(agent)}>
          <Form submit="Save" success="Saved." action={(values) => send("PUT", path, { ...settings, ...read(values) })}>
            {children(settings)}
          </Form>
        </Card>
      )}
    </Loaded>
  );
}

/** One agent's settings, which the service replaces whole. Those that the form does not show are sent back as they are. */
export function AgentSettings<Settings extends object>(props: Props<Settings>): ReactNode {
  return <OneAgent>{(agent) => <SettingsForm agent={agent} {...props} />}</OneAgent>;
}
