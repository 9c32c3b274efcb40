import { setTimeout as sleep } from "node:timers/promises";
import type { Exclusion, Report, RolloutOrder, Run } from "../../../api/rollouts.ts";
import { messageOf } from "../../../lib/text.ts";
import { releaseDigest } from "../../../model/release.ts";
import type { Cell, Dispatch } from "../campaigns/bench.ts";
import { mismatchOf, recordedTurn, runFrom } from "./evidence.ts";
import type { Rollout, RolloutStores } from "./stores.ts";

export interface RolloutOptions {
  agent: string;
  campaignId: string;
  /** How long the agent may take over one task. */
  timeoutMs?: number;
  /** How long to wait for a first sign of a worker, or for a reported run's turn. An outage gets five times that. */
  patienceMs?: number;
  pollMs?: number;
}

/** A gateway or a database takes minutes to restart, and giving up would throw away the runs so far. */
const OUTAGE_FACTOR = 5;

/** Undefined while there is more to wait for. */
type Finding = Run | Exclusion | undefined;

const noWorker = (agent: string): string =>
  `no worker is taking rollouts for ${agent}. Set agent_model to have it replayed, or start a worker while the service runs, ` +
  `such as with "spanwheel connect openclaw --rollout --agent ${agent}" on a training install`;

const noTurn = (agent: string, runId: string): string =>
  `no whole turn of kind rollout was recorded for run ${runId}; check that the worker's recorder reports as ${agent}`;

/** Runs each cell on a worker, through the queue. It never throws, since that would score the agent 0. */
export function rolloutDispatch(stores: RolloutStores, options: RolloutOptions): Dispatch {
  const { agent, campaignId, timeoutMs = 600_000, patienceMs = 120_000, pollMs = 200 } = options;
  const { rollouts } = stores;
  const startedAt = Date.now();
  // Shared by all cells, so that a campaign without a worker waits once and not once for each.
  let watchingSince: number | undefined;

  const orderOf = ({ task, arm: { prompt, model }, seed }: Cell): RolloutOrder => ({
    task: { id: task.id, input: task.input, history: task.history ?? [] },
    prompt,
    model,
    digest: releaseDigest({ agent, prompt, model, lessons_digest: null }),
    seed,
    timeout_ms: timeoutMs,
  });

  const exclude = async (rollout: Rollout, reason: string): Promise<Finding> =>
    (await rollouts.exclude(rollout, reason)) ? { excluded: reason } : undefined;

  function isOverdue(since: number, limitMs = patienceMs): boolean {
    watchingSince ??= Date.now();
    return Date.now() - Math.max(since, watchingSince) > limitMs;
  }

  async function awaitWorker(rollout: Rollout): Promise<Finding> {
    const seenAt = (await rollouts.lastWorkerAt(agent))?.getTime() ?? 0;
    const limitMs = seenAt > startedAt - patienceMs ? OUTAGE_FACTOR * patienceMs : patienceMs;
    return isOverdue(seenAt, limitMs) ? exclude(rollout, noWorker(agent)) : undefined;
  }

  async function join(rollout: Rollout, report: Report, reportedAt: number): Promise<Finding> {
    const turn = report.run_id ? await recordedTurn(stores, agent, report.run_id) : undefined;
    if (report.run_id && !turn?.complete)
      return isOverdue(reportedAt) ? exclude(rollout, noTurn(agent, report.run_id)) : undefined;
    const mismatch = await mismatchOf(stores, campaignId, rollout.order, { report, turn });
    return mismatch ? exclude(rollout, mismatch) : runFrom({ report, turn });
  }

  return async (cell) => {
    let id: string | undefined;
    let reportedAt: number | undefined;
    async function look(): Promise<Finding> {
      id ??= await rollouts.enqueue({ agent, campaignId, key: cell.key }, orderOf(cell));
      const rollout = id === undefined ? undefined : await rollouts.get(id);
      if (!rollout || rollout.state === "excluded") return { excluded: rollout?.reason ?? "the cycle has ended" };
      if (!rollout.report) return awaitWorker(rollout);
      reportedAt ??= Date.now();
      return join(rollout, rollout.report, reportedAt);
    }

    let failingSince: number | undefined;
    while (!cell.signal?.aborted) {
      try {
        const finding = await look();
        if (finding) return finding;
        failingSince = undefined;
      } catch (error) {
        failingSince ??= Date.now();
        if (Date.now() - failingSince > OUTAGE_FACTOR * patienceMs)
          return { excluded: `the store failed: ${messageOf(error)}` };
        // Workers and recorders could not reach the store either, so their time starts anew.
        watchingSince = Date.now();
      }
      await sleep(pollMs, undefined, { signal: cell.signal }).catch(() => {});
    }
    return { excluded: "the campaign was stopped" };
  };
}
