import type { ReactNode } from "react";
import type { AnswerOf, BodyOf } from "../../api/client.ts";
import { ReadOnlyUnless } from "./access.tsx";
import { Editor } from "./editor.tsx";
import { Form, type Values } from "./form.tsx";
import { Card } from "./layout.tsx";
import { OneAgent } from "./one-agent.tsx";

type Path = `/v1/agents/:agent/${"loop" | "memory"}-settings`;

interface Props<Settings> {
  route: "loop-settings" | "memory-settings";
  title(agent: string): string;
  read(values: Values): object;
  fields?: Record<string, string>;
  children(settings: Settings): ReactNode;
}

/** One agent's settings, which the service replaces whole. Those that the form does not show are sent back as they are. */
export function AgentSettings<Settings extends AnswerOf<`GET ${Path}`>>(props: Props<Settings>): ReactNode {
  const { route, title, read, fields, children } = props;
  const path: Path = `/v1/agents/:agent/${route}`;
  return (
    <OneAgent>
      {(agent) => (
        <Editor route={`GET ${path}`} input={{ params: { agent } }}>
          {(settings, save) => (
            <Card title={title(agent)}>
              <ReadOnlyUnless call={`PUT ${path}`}>
                <Form
                  submit="Save"
                  success="Saved."
                  fields={fields}
                  action={(values) =>
                    save(`PUT ${path}`, {
                      params: { agent },
                      body: { ...settings, ...read(values) } as BodyOf<`PUT ${Path}`>,
                    })
                  }
                >
                  {children(settings as Settings)}
                </Form>
              </ReadOnlyUnless>
            </Card>
          )}
        </Editor>
      )}
    </OneAgent>
  );
}
