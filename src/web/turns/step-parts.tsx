import { Bot, Circle, Sparkles, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { type Step, usageText } from "../../api/turn-steps.ts";
import type { Usage } from "../../api/turns.ts";
import { EVIDENCE, type Verdict } from "../../model/outcome.ts";
import { Captured } from "../components/captured.tsx";
import { LongText } from "../components/text.tsx";
import { sentence } from "../lib/format.ts";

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

export function StepDetails({ step }: { step: Step }): ReactNode {
  return (
    <>
      <Evidence {...step} />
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
