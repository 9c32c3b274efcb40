import type { ReactNode } from "react";
import type { Spending } from "../../api/campaigns.ts";
import type { Cycle, CycleEnding, CycleProgress } from "../../api/cycles.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { VerdictBadge } from "../releases/release-parts.tsx";

export const RUNNING_POLL_MS = 1000;

const ENDINGS: Record<CycleEnding["status"], [label: string, tone: Tone]> = {
  measured: ["measured", "info"],
  no_improvement: ["no improvement", "neutral"],
  saturated: ["saturated", "neutral"],
  too_few_tasks: ["too few tasks", "unknown"],
  not_scored: ["not scored", "unknown"],
  failed: ["failed", "failed"],
  cancelled: ["cancelled", "neutral"],
};

const STAGES: Record<CycleProgress["stage"], string> = {
  plan: "Waiting for the first run",
  search: "Searching for a better prompt",
  tournament: "Ranking the candidates",
  holdout: "Running both arms on the holdout",
  gates: "Asking the gates",
};

export function CycleBadge({ ending }: Pick<Cycle, "ending">): ReactNode {
  if (!ending) return <Badge tone="info">running</Badge>;
  if (ending.result?.report) return <VerdictBadge verdict={ending.result.report} />;
  const [label, tone] = ENDINGS[ending.status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function describeProgress(progress: CycleProgress | null): string {
  if (!progress) return "Starting.";
  const { stage, done, total } = progress;
  const most = stage === "search" || stage === "tournament" ? "at most " : "";
  return `${STAGES[stage]}${total > 0 ? `: ${formatCount(done)} of ${most}${plural(total, "run")}` : ""}.`;
}

/** A call without a price is never taken to be free. */
export function describeCost({ known_cost, unpriced_calls }: Spending): string {
  const cost = String(Number(known_cost.toPrecision(3)));
  if (unpriced_calls === 0) return cost;
  return `${known_cost > 0 ? `${cost} and more` : "unknown"}: ${plural(unpriced_calls, "call")} had no price`;
}
