import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Step } from "../../api/turn-steps.ts";
import type { Trajectory } from "../../api/turns.ts";
import { truncate } from "../../lib/text.ts";
import { InBatches } from "../components/batches.tsx";
import { OutcomeBadge } from "../components/outcomes.tsx";
import { asDisplayText, formatLatency } from "../lib/format.ts";
import { describeUsage, RoleIcon, StepDetails, TimeBar } from "./step-parts.tsx";

const BATCH = 100;
const GIST_LENGTH = 200;
/** Deeper sub-agents start closed. */
const OPEN_DEPTH = 2;

interface Props {
  turn: Trajectory;
  /** The steps of each sub-agent, by its span. */
  below: Map<string | null, Step[]>;
  depth: number;
}

function gistOf(step: Step): string {
  if (step.role === "model") return step.output ?? describeUsage(step.usage);
  const given = step.role === "tool" ? step.arguments : step.input;
  return given === null ? "" : asDisplayText(given);
}

function StepItem({ step, ...props }: Props & { step: Step }): ReactNode {
  const { turn, below, depth } = props;
  const inner = (step.role === "agent" && below.get(step.key)) || [];
  const [isOpen, setOpen] = useState(step.outcome === "failed");
  const [showsInner, setShowsInner] = useState(depth < OPEN_DEPTH);
  const start = Date.parse(step.started_at) - Date.parse(turn.started_at);
  function toggle(): void {
    setOpen(!isOpen);
    setShowsInner(true);
  }
  return (
    <li>
      <div className="step">
        <button type="button" className="step-line" aria-expanded={isOpen} onClick={toggle}>
          <ChevronRight className="chevron" />
          <RoleIcon of={step.role} />
          <b className="cut">{step.title}</b>
          <span className="grow cut muted">{truncate(gistOf(step), GIST_LENGTH)}</span>
          {(step.role === "tool" || step.outcome !== "ok") && <OutcomeBadge outcome={step.outcome} />}
          <TimeBar
            className={`role-${step.role} is-${step.outcome}`}
            start={start}
            duration={step.duration_ms ?? 0}
            total={turn.duration_ms}
          />
          <span className="duration">{formatLatency(step.duration_ms)}</span>
        </button>
        {isOpen && (
          <div className="step-details stack">
            <StepDetails step={step} />
            {step.role === "model" && <p className="muted">{describeUsage(step.usage)}</p>}
          </div>
        )}
      </div>
      {showsInner && inner.length > 0 && <StepList {...props} steps={inner} depth={depth + 1} />}
    </li>
  );
}

/** A failed step starts open. */
export const StepList = ({ steps, ...props }: Props & { steps: Step[] }): ReactNode => (
  <InBatches items={steps} size={BATCH}>
    {(shown) => (
      <ol className="steps">
        {shown.map((step) => (
          <StepItem key={step.key} step={step} {...props} />
        ))}
      </ol>
    )}
  </InBatches>
);
