import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { truncate } from "../../lib/text.ts";
import { formatCount, sentence } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { Rebuilding } from "./rebuilding.tsx";

export const TITLE_LENGTH = 90;

interface PageProps {
  title: string;
  parent?: { label: string; to: string };
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title: whole, parent, lead, actions, children }: PageProps): ReactNode {
  const title = truncate(whole, TITLE_LENGTH);
  return (
    <div className="page">
      <title>{`${title} · Spanwheel`}</title>
      <header className="page-header">
        <div className="grow">
          {parent && (
            <Link className="parent-link" to={parent.to}>
              {parent.label} <ChevronRight />
            </Link>
          )}
          <h1>{title}</h1>
          {lead && <div className="lead">{lead}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      <Rebuilding />
      {children}
    </div>
  );
}

interface CardProps {
  title?: ReactNode;
  actions?: ReactNode;
  /** For a table or a list, which runs to the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps): ReactNode {
  return (
    <section className="card">
      {title && (
        <header>
          <h2 className="grow">{title}</h2>
          {actions}
        </header>
      )}
      {flush ? children : <div className="card-body stack">{children}</div>}
    </section>
  );
}

/** Named values. One that is null, undefined or false is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(of).filter(([, value]) => value !== null && value !== undefined && value !== false);
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface TabsProps {
  label: string;
  tabs: { label: string; count?: string; to: string; current: boolean }[];
}

export function Tabs({ label, tabs }: TabsProps): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.label} to={tab.to} aria-current={tab.current ? "page" : undefined} preventScrollReset>
          {tab.label} {tab.count && <small>{tab.count}</small>}
        </Link>
      ))}
    </nav>
  );
}

interface CountTabsProps<Value extends string> {
  name: string;
  label: string;
  values: readonly Value[];
  counts: Record<Value, number>;
}

/** A tab for each value of a parameter in the URL, after one for all of them. */
export function CountTabs<Value extends string>({ name, label, values, counts }: CountTabsProps<Value>): ReactNode {
  const { params, linkWith } = useUrlState();
  const total = values.reduce((sum, value) => sum + counts[value], 0);
  const tabs = [undefined, ...values].map((value) => ({
    label: sentence(value ?? "all"),
    count: formatCount(value ? counts[value] : total),
    to: linkWith({ [name]: value }),
    current: value === params[name],
  }));
  return <Tabs label={label} tabs={tabs} />;
}
