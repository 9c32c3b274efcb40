import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Inbox, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "../lib/format.ts";

const NOTICE_ICONS = { info: Info, ok: CircleCheck, unknown: TriangleAlert, failed: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  children: ReactNode;
}

export function Notice({ tone = "info", children }: NoticeProps): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice tone-${tone}`} role={tone === "failed" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

export const Failure = ({ error }: { error: Error | null }): ReactNode =>
  error && <Notice tone="failed">{sentence(error.message)}</Notice>;

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Inbox />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** What a query gave. When asking again fails, the last answer stays, below the reason. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children(data: T): ReactNode }): ReactNode {
  if (query.isPending) return <div className="loading" role="status" aria-label="Loading" />;
  return (
    <>
      <Failure error={query.error} />
      {query.data !== undefined && children(query.data)}
    </>
  );
}
