import { CircleCheck, CircleHelp, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { OutcomeCounts } from "../../api/turns.ts";
import { OUTCOMES, type Outcome } from "../../model/outcome.ts";
import { formatCount, formatShare, totalOf } from "../lib/format.ts";
import { Badge } from "./badge.tsx";

/** Each outcome has a shape and a word as well as a colour. */
const ICONS = { ok: CircleCheck, failed: CircleX, unknown: CircleHelp };

export function OutcomeIcon({ outcome }: { outcome: Outcome }): ReactNode {
  const Icon = ICONS[outcome];
  return <Icon className={`toned tone-${outcome}`} role="img" aria-label={outcome} />;
}

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  const Icon = ICONS[outcome];
  return (
    <Badge tone={outcome}>
      <Icon /> {outcome}
    </Badge>
  );
}

export function OutcomeBar({ counts }: { counts: OutcomeCounts }): ReactNode {
  const label = OUTCOMES.map((outcome) => `${formatShare(counts[outcome], totalOf(counts))} ${outcome}`).join(", ");
  return (
    <span className="outcome-bar" role="img" aria-label={label} title={label}>
      {OUTCOMES.filter((outcome) => counts[outcome] > 0).map((outcome) => (
        <span key={outcome} className={`tone-${outcome}`} style={{ flexGrow: counts[outcome] }} />
      ))}
    </span>
  );
}

interface OutcomeBreakdownProps {
  counts: OutcomeCounts;
  linkTo?(outcome: Outcome): string;
}

/** The three counts with their shares. Unknown stands beside the others and is never folded into a rate. */
export function OutcomeBreakdown({ counts, linkTo }: OutcomeBreakdownProps): ReactNode {
  return (
    <div className="breakdown">
      <OutcomeBar counts={counts} />
      {OUTCOMES.map((outcome) => (
        <div key={outcome} className="figure-line">
          <span className={`swatch tone-${outcome}`} />
          <span className="grow">
            {linkTo ? (
              <Link className="quiet" to={linkTo(outcome)}>
                {outcome}
              </Link>
            ) : (
              outcome
            )}
          </span>
          <b>{formatCount(counts[outcome])}</b>
          <span className="share">{formatShare(counts[outcome], totalOf(counts))}</span>
        </div>
      ))}
    </div>
  );
}

/** Only the outcomes that occurred, for a table's cell. */
export const OutcomeTally = ({ counts }: { counts: OutcomeCounts }): ReactNode => (
  <span className="tally">
    {OUTCOMES.filter((outcome) => counts[outcome] > 0).map((outcome) => (
      <span key={outcome} title={`${counts[outcome]} ${outcome}`}>
        <OutcomeIcon outcome={outcome} /> {formatCount(counts[outcome])}
      </span>
    ))}
  </span>
);
