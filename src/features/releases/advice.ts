import type { TurnSummary } from "../../analysis/summary.ts";
import { hasRisen, percent, type Rate } from "../../model/rates.ts";

const MIN_TURNS = 20;
/** The comparison is repeated as turns come in, so the bar is above the usual two standard errors. */
const LEAST = { rise: 0.05, standardErrors: 3 };

/** Counted by turn, since one turn's tool calls tend to fail together. */
const SIGNS: Record<string, (turn: TurnSummary) => boolean> = {
  "turns without an answer": ({ outcome, complete }) => complete && outcome !== "ok",
  "turns with a failed tool call": ({ calls }) => calls.some(([, outcome]) => outcome === "failed"),
  "turns with an unknown tool outcome": ({ calls }) => calls.some(([, outcome]) => outcome === "unknown"),
};

/** Why a person should roll a release back, if production outcomes fell after its activation. */
export function rollbackAdvice(releaseId: string, before: TurnSummary[], after: TurnSummary[]): string | null {
  if (Math.min(before.length, after.length) < MIN_TURNS) return null;
  const falls = Object.entries(SIGNS).flatMap(([sign, shows]) => {
    const rateIn = (turns: TurnSummary[]): Rate => ({ count: turns.filter(shows).length, of: turns.length });
    const [was, is] = [rateIn(before), rateIn(after)];
    return hasRisen(was, is, LEAST) ? `${sign} rose from ${percent(was)} to ${percent(is)}` : [];
  });
  return falls.length > 0 ? `Consider rolling back ${releaseId}: since its activation, ${falls.join(" and ")}.` : null;
}
