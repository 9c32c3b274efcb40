import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { stepCountOf, titleOf } from "../../api/turn-steps.ts";
import type { Step, StepPage, Totals, TurnOutline } from "../../api/turns.ts";
import { asDisplayText, truncate } from "../../lib/text.ts";
import { Cost } from "../components/cost.tsx";
import { OutcomeBadge } from "../components/outcomes.tsx";
import { Loaded } from "../components/states.tsx";
import { formatLatency } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { MoreSteps } from "./more-steps.tsx";
import { describeUsage, RoleIcon, StepDetails, TimeBar, TotalsLine } from "./step-parts.tsx";
import { type StepPages, useSteps } from "./steps.ts";

const GIST_LENGTH = 200;
/** Deeper sub-agents start folded. */
const OPEN_DEPTH = 2;

interface Props {
  turn: TurnOutline;
  /** The steps of each sub-agent, by its span, where the page came with them. */
  below?: Map<string | null, Step[]>;
  depth: number;
  /** For steps that a filter found, which stand in one list. */
  isFlat?: boolean;
}

function gistOf(step: Step): string {
  if (step.role === "model") return step.output ?? describeUsage(step.usage);
  const given = step.role === "tool" ? step.arguments : step.input;
  return given === null ? "" : asDisplayText(given);
}

function FetchedSteps({ turn, subAgent, depth }: Props & { subAgent: string }): ReactNode {
  const { order } = useUrlState().params;
  const pages = useSteps(turn.id, { sub_agent: subAgent, fold: "auto", order });
  return (
    <Loaded query={pages}>
      {(page) => <PagedSteps turn={turn} pages={pages} page={page} subAgent={subAgent} depth={depth} />}
    </Loaded>
  );
}

function FoldLine({ totals, isOpen, toggle }: { totals: Totals; isOpen: boolean; toggle(): void }): ReactNode {
  return (
    <button type="button" className="step-line step-totals" aria-expanded={isOpen} onClick={toggle}>
      <ChevronRight className="chevron" />
      <TotalsLine totals={totals} />
    </button>
  );
}

function StepItem({ step, turn, below, depth, isFlat }: Props & { step: Step }): ReactNode {
  const inner = below?.get(step.key);
  const [isOpen, setOpen] = useState(step.outcome === "failed");
  const [showsInner, setShowsInner] = useState(inner !== undefined && depth < OPEN_DEPTH);
  const start = Date.parse(step.started_at) - Date.parse(turn.started_at);
  return (
    <li>
      <div className="step">
        <button type="button" className="step-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <ChevronRight className="chevron" />
          <RoleIcon of={step.role} />
          <b className="cut">{titleOf(step)}</b>
          {isFlat && step.sub_agent && (
            <span className="cut step-owner">in {step.sub_agent_name ?? "a sub-agent"}</span>
          )}
          <span className="grow cut muted">{truncate(gistOf(step), GIST_LENGTH)}</span>
          {step.role === "model" && (
            <span className="duration">
              <Cost usd={step.cost_usd} />
            </span>
          )}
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
            <StepDetails turnId={turn.id} step={step} />
            {step.role === "model" && <p className="muted">{describeUsage(step.usage)}</p>}
          </div>
        )}
        {step.role === "agent" && stepCountOf(step.totals) > 0 && (
          <FoldLine totals={step.totals} isOpen={showsInner} toggle={() => setShowsInner(!showsInner)} />
        )}
      </div>
      {showsInner && inner && <StepList turn={turn} steps={inner} below={below} depth={depth + 1} />}
      {showsInner && !inner && <FetchedSteps turn={turn} subAgent={step.key} depth={depth + 1} />}
    </li>
  );
}

/** A failed step starts open. */
const StepList = ({ steps, children, ...props }: Props & { steps: Step[]; children?: ReactNode }): ReactNode => (
  <ol className="steps">
    {steps.map((step) => (
      <StepItem key={step.key} step={step} {...props} />
    ))}
    {children}
  </ol>
);

interface PagedProps extends Omit<Props, "below"> {
  pages: StepPages;
  page: StepPage;
  /** Whose steps these are. */
  subAgent: string | null;
}

export function PagedSteps({ pages, page: { items, folded }, subAgent, ...props }: PagedProps): ReactNode {
  const isTree = !folded && !props.isFlat;
  const below = useMemo(() => (isTree ? Map.groupBy(items, ({ sub_agent }) => sub_agent) : undefined), [items, isTree]);
  return (
    <StepList {...props} steps={below ? (below.get(subAgent) ?? []) : items} below={below}>
      {pages.hasNextPage && (
        <li>
          <MoreSteps pages={pages} />
        </li>
      )}
    </StepList>
  );
}
