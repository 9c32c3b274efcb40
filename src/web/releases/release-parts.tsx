import type { PropsWithChildren, ReactNode } from "react";
import type { ReleaseView } from "../../api/releases.ts";
import type { ReleaseVerdict } from "../../api/verdicts.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { PageLink } from "../components/links.tsx";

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

export const VerdictBadge = ({ verdict }: { verdict: Pick<ReleaseVerdict, "verdict"> | null }): ReactNode =>
  verdict ? <Badge tone={VERDICT_TONES[verdict.verdict]}>{verdict.verdict}</Badge> : <Badge>not evaluated</Badge>;
