import type { PropsWithChildren, ReactNode } from "react";
import { marginWarning, verdictLabel } from "../../api/release-text.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { ReleaseVerdict } from "../../api/verdicts.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { PageLink } from "../components/links.tsx";
import { Notice } from "../components/states.tsx";

const STATUS_TONES: Record<ReleaseView["status"], Tone> = {
  candidate: "info",
  active: "ok",
  superseded: "neutral",
  rejected: "failed",
};
const VERDICT_TONES: Record<ReleaseVerdict["verdict"], Tone> = {
  pass: "ok",
  regressed: "failed",
  inconclusive: "unknown",
};

type LinkProps = PropsWithChildren<{ id: string; className?: string }>;

export const ReleaseLink = ({ id, className = "mono", children = id }: LinkProps): ReactNode => (
  <PageLink className={className} to={`/releases/${encodeURIComponent(id)}`}>
    {children}
  </PageLink>
);

export const StatusBadge = ({ status }: Pick<ReleaseView, "status">): ReactNode => (
  <Badge tone={STATUS_TONES[status]}>{status}</Badge>
);

type VerdictProps = { verdict: Pick<ReleaseVerdict, "verdict" | "margin"> | null };

export function VerdictBadge({ verdict }: VerdictProps): ReactNode {
  if (!verdict) return <Badge>not evaluated</Badge>;
  return <Badge tone={marginWarning(verdict) ? "info" : VERDICT_TONES[verdict.verdict]}>{verdictLabel(verdict)}</Badge>;
}

export function MarginWarning({ verdict }: VerdictProps): ReactNode {
  const warning = marginWarning(verdict);
  return warning && <Notice tone="unknown">{warning}</Notice>;
}
