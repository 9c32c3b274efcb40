import { Bot, Circle, Sparkles, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import { callsText, usageText } from "../../api/turn-steps.ts";
import type { Step, Totals, Usage } from "../../api/turns.ts";
import { EVIDENCE, type Verdict } from "../../model/outcome.ts";
import { useRoute } from "../api/queries.ts";
import { Captured } from "../components/captured.tsx";
import { OutcomeIcon } from "../components/outcomes.tsx";
import { Failure } from "../components/states.tsx";
import { LongText } from "../components/text.tsx";
import { sentence } from "../lib/format.ts";
import { STEPS } from "./steps.ts";

const ROLE_ICONS = { model: Sparkles, tool: Wrench, agent: Bot, other: Circle };
type Role = keyof typeof ROLE_ICONS;

export function RoleIcon({ of }: { of: Role }): ReactNode {
  const Icon = ROLE_ICONS[of];
  return (
    <span className={`role-icon role-${of}`}>
      <Icon role="img" aria-label={of} />
    </span>
  );
}

export const describeUsage = (usage: Usage | null): string => (usage ? usageText(usage) : "tokens not captured");

/** An outcome with its evidence in plain words. */
export const Evidence = ({ outcome, evidence, error }: Verdict & { error: string | null }): ReactNode => (
  <div className={`evidence tone-${outcome}`}>
    <p>
      <b>{sentence(outcome)}</b> because {EVIDENCE[evidence]}.
    </p>
    {error && (
      <pre>
        <LongText text={error} />
      </pre>
    )}
  </div>
);

export const TotalsLine = ({ totals }: { totals: Totals }): ReactNode => (
  <span className="totals-line">
    {totals.tool_calls.failed > 0 && <OutcomeIcon outcome="failed" />}
    <span>
      {callsText(totals)}
      {totals.usage && ` · tokens: ${usageText(totals.usage)}`}
    </span>
  </span>
);

export function StepDetails({ turnId, step: onPage }: { turnId: string; step: Step }): ReactNode {
  const [wantsWhole, setWantsWhole] = useState(false);
  const input = { params: { id: turnId }, query: { key: onPage.key } };
  const whole = useRoute(STEPS, input, { enabled: wantsWhole, refetchOnWindowFocus: false });
  const step = whole.data?.items[0] ?? onPage;
  return (
    <>
      <Evidence {...step} />
      <Failure error={whole.error} />
      {step.cut && (
        <p className="muted">
          Only the start of this step's long values is here.{" "}
          <button type="button" className="link" onClick={() => (wantsWhole ? whole.refetch() : setWantsWhole(true))}>
            {whole.isFetching ? "Loading…" : "Load it whole"}
          </button>
        </p>
      )}
      {step.span_id === null && (
        <p className="muted">This call left no span. It was recovered from the model's messages.</p>
      )}
      <div className="side-by-side">
        {step.role === "tool" && <Captured name="Arguments" value={step.arguments} />}
        {step.role === "tool" && <Captured name="Result" value={step.result} />}
        {step.role === "agent" && <Captured name="Task" value={step.input} />}
        {step.role !== "tool" && <Captured name="Output" value={step.output} />}
      </div>
      {step.role === "tool" && step.exit_code !== null && step.error !== `exit code ${step.exit_code}` && (
        <p className="muted">Exit code {step.exit_code}</p>
      )}
    </>
  );
}

interface TimeBarProps {
  className: string;
  start: number;
  duration: number;
  total: number;
}

/** Where something lies within a stretch of time. */
export function TimeBar({ className, start, duration, total }: TimeBarProps): ReactNode {
  const share = (milliseconds: number): string => `${Math.min(100, Math.max(0, (milliseconds / (total || 1)) * 100))}%`;
  return (
    <span className="time-bar">
      <span className={className} style={{ left: share(start), width: share(duration) }} />
    </span>
  );
}
