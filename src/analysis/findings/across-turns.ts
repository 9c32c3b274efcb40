// The findings that depend on more than a turn's own spans: on its feedback, and on earlier turns.
import type { Feedback } from "../../api/feedback.ts";
import type { TurnFinding } from "../../api/turns.ts";
import { FINDINGS, type FindingType, LOW_REWARD, typeOfFinding } from "../../model/findings.ts";
import { sumOfCosts } from "../cost.ts";
import { rewardOf } from "../reward.ts";
import type { TurnSummary } from "../summary.ts";
import { type Findings, toolErrorId } from "./in-turn.ts";

const FROM_OUTSIDE: FindingType[] = ["repeated_call", "low_reward", "question"];

const questionId = ({ name }: Feedback): string => `question:${name}`;

/** All of a turn's findings. `failedBefore` holds the digests of its failures that an earlier turn had too. */
export function findingsOf(
  { findings, failures = [], cost_usd }: Pick<TurnSummary, "findings" | "failures" | "cost_usd">,
  feedback: Feedback[] = [],
  failedBefore: ReadonlySet<string> = new Set(),
): Findings {
  const all = Object.fromEntries(Object.entries(findings).filter(([id]) => !FROM_OUTSIDE.includes(typeOfFinding(id))));
  const repeats = failures.flatMap(([digest, times, costEach]) => {
    const again = failedBefore.has(digest) ? times : times - 1;
    return again > 0 ? [costEach && again * costEach] : [];
  });
  if (repeats.length > 0) all.repeated_call = sumOfCosts(repeats);
  if ((rewardOf(feedback).reward ?? 1) < LOW_REWARD) all.low_reward = cost_usd;
  for (const one of feedback) if (one.answer) all[questionId(one)] = cost_usd;
  return all;
}

/** In words, the weightiest first. They come from the turn itself, so no other table holds text that erasure must reach. */
export function describeFindings(
  { findings, calls }: Pick<TurnSummary, "findings" | "calls">,
  feedback: Feedback[],
): TurnFinding[] {
  const details = new Map<string, Partial<TurnFinding>>();
  for (const [tool, , , error_kind] of calls)
    if (error_kind) details.set(toolErrorId(tool, error_kind), { title: `${tool}: ${error_kind}`, tool, error_kind });
  for (const one of feedback) if (one.question) details.set(questionId(one), { title: one.question });
  return Object.keys(findings)
    .map((id) => {
      const type = typeOfFinding(id);
      return { id, type, title: FINDINGS[type].title, tool: null, error_kind: null, ...details.get(id) };
    })
    .sort((a, b) => FINDINGS[b.type].weight - FINDINGS[a.type].weight);
}
