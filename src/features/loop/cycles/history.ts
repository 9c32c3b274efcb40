import type { Campaign } from "../../../api/campaigns.ts";
import type { Task } from "../../../api/tasks.ts";
import { truncate } from "../../../lib/text.ts";
import type { Bench } from "../campaigns/bench.ts";
import type { Anchor } from "../gates/gate.ts";
import { judgeIdentity, scoreOf } from "../judges/judge.ts";
import { type Hindsight, NO_BETTER_ON_MINIBATCH } from "../optimisers/optimiser.ts";
import { feedbackOf } from "../optimisers/reflection.ts";
import type { SearchResult } from "./search.ts";

const MAX_REJECTED = 50;
const MAX_FAILURES = 10;
const MAX_FAILURE_LENGTH = 400;
const MAX_ANCHORS = 8;

/** What one cycle hands to the next. */
export interface History extends Hindsight {
  cycles: number;
  anchors: Anchor[];
}

export const EMPTY_HISTORY: History = { cycles: 0, rejected: [], failures: [], anchors: [] };

/** Spread from the worst run to the best, since a judge can drift at either end. */
function anchorsFrom({ judges }: Bench, campaigns: Campaign[]): Anchor[] {
  const all = campaigns.flatMap(({ tasks, cells }) =>
    cells.flatMap(({ task_id, run, judgements }) =>
      judgements.flatMap((judgement) => {
        const task = tasks.find(({ id }) => id === task_id);
        const judge = judges.find(({ name }) => name === judgement.judge);
        return task && run && judge?.kind === "model"
          ? { judge: judgeIdentity(judge), task, run, score: scoreOf(judgement) }
          : [];
      }),
    ),
  );
  const stride = Math.ceil(all.length / MAX_ANCHORS);
  return all.sort((a, b) => a.score - b.score).filter((_, index) => index % stride === 0);
}

/** `held` is a prompt that the gates did not pass; no more than that is ever told about the holdout. */
export function nextHistory(
  history: History,
  bench: Bench,
  search: SearchResult,
  train: Task[],
  held: string | undefined,
): History {
  const known = new Set(history.rejected.map(({ prompt }) => prompt));
  const baselineScore = search.attempts[0]?.score ?? 0;
  const rejected = search.attempts.slice(1).flatMap(({ prompt, score, rejected: why }) => {
    // A prompt that could not be scored was never really tried.
    const reason =
      score === null
        ? why === NO_BETTER_ON_MINIBATCH && why
        : score <= baselineScore && "it did no better on the validation tasks";
    return reason && !known.has(prompt) ? { prompt, why: reason } : [];
  });
  if (held !== undefined) rejected.push({ prompt: held, why: "it did not pass the gates" });

  const trainIds = new Set(train.map(({ id }) => id));
  const latest = new Map(search.campaigns.flatMap(({ cells }) => cells.map((cell) => [cell.task_id, cell] as const)));
  const failing = [...latest.values()].filter(
    ({ task_id, score }) => trainIds.has(task_id) && score !== null && score < 1,
  );
  const failures = failing.map((cell) => truncate(feedbackOf(cell), MAX_FAILURE_LENGTH));
  // Old anchors are kept while their judge is in use, so that slow drift adds up instead of being forgotten.
  const kept = history.anchors.filter(({ judge }) => bench.judges.some((one) => judgeIdentity(one) === judge));
  return {
    cycles: history.cycles + 1,
    rejected: [...history.rejected, ...rejected].slice(-MAX_REJECTED),
    failures: [...new Set([...history.failures, ...failures])].slice(-MAX_FAILURES),
    anchors: kept.length > 0 ? kept : anchorsFrom(bench, search.campaigns),
  };
}
