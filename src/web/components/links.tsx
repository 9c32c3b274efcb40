import type { ComponentProps, ReactNode } from "react";
import { Link } from "react-router";
import { useUrlState, withParams } from "../lib/url.ts";

type LinkProps = { to: string } & Omit<ComponentProps<typeof Link>, "to">;

/** A link that keeps the agent chosen in the sidebar. */
export const PageLink = (props: LinkProps): ReactNode => <AgentLink agent={useUrlState().params.agent} {...props} />;

export const TurnLink = ({ id, children }: { id: string; children: ReactNode }): ReactNode => (
  <PageLink to={`/trajectories/${encodeURIComponent(id)}`}>{children}</PageLink>
);

/** A link to a page about one agent, which it chooses. */
export const AgentLink = ({ agent, to, ...props }: LinkProps & { agent: string | undefined }): ReactNode => (
  <Link to={withParams(to, { agent })} {...props} />
);

interface NamedProps extends Omit<LinkProps, "to"> {
  id: string;
  agent?: string;
}

/** These ids are any text. In a path, one like `ada@example.com` would be taken for a file's name. */
function NamedLink({ list, id, agent, children = id, ...props }: NamedProps & { list: string }): ReactNode {
  const chosen = useUrlState().params.agent;
  return (
    <Link title={id} to={withParams(list, { id, agent: agent ?? chosen })} {...props}>
      {children}
    </Link>
  );
}

export const UserLink = (props: NamedProps): ReactNode => <NamedLink list="/users" {...props} />;
export const ConversationLink = (props: NamedProps): ReactNode => <NamedLink list="/conversations" {...props} />;
export const PromptLink = (props: NamedProps): ReactNode => <NamedLink list="/prompts" {...props} />;
