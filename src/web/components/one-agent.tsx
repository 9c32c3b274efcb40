import { ChevronRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import { useChosenAgents } from "../api/queries.ts";
import { useUrlState } from "../lib/url.ts";
import { Card, Page } from "./layout.tsx";
import { NoTurns } from "./no-turns.tsx";

type ForAgent = (agent: string) => ReactNode;

/** The agent chosen in the sidebar, or the only one that there is. */
function useOneAgent(): string | undefined {
  const agents = useChosenAgents();
  return agents?.length === 1 ? agents[0] : undefined;
}

function AgentChoice(): ReactNode {
  const [agents, { linkWith }] = [useChosenAgents(), useUrlState()];
  if (!agents) return null;
  if (agents.length === 0) return <NoTurns title="No agents" />;
  return (
    <div className="narrow">
      <Card title="Choose an agent" flush>
        <ol className="link-list">
          {agents.map((agent) => (
            <li key={agent}>
              <Link to={linkWith({ agent })}>
                <span className="grow cut">{agent}</span> <ChevronRight />
              </Link>
            </li>
          ))}
        </ol>
      </Card>
    </div>
  );
}

/** For what belongs to one agent. Nothing that was typed or fetched for one is kept for the next. */
export function OneAgent({ children }: { children: ForAgent }): ReactNode {
  const agent = useOneAgent();
  return agent === undefined ? <AgentChoice /> : <Fragment key={agent}>{children(agent)}</Fragment>;
}

interface AgentPageProps {
  title: string;
  lead: string;
  actions?: ForAgent;
  children: ForAgent;
}

export function AgentPage({ title, lead, actions, children }: AgentPageProps): ReactNode {
  const agent = useOneAgent();
  return (
    <Page title={agent ? `${title} of ${agent}` : title} lead={lead} actions={agent && actions?.(agent)}>
      <OneAgent>{children}</OneAgent>
    </Page>
  );
}
