// How an attempt ends. The agent's own fault is reported and scores 0; anyone else's gives the rollout back.
import type { BodyOf } from "../../api/client.ts";
import type { ClaimedRollout } from "../../api/rollouts.ts";
import { truncate } from "../../lib/text.ts";

/** Fits the service's limit on a request even if every character is escaped. */
const MAX_OUTPUT_LENGTH = 300_000;
const MAX_ERROR_LENGTH = 2000;
const MAX_REASON_LENGTH = 1000;

/** The route that is told, and what it is told. */
export type Result<Route extends "report" | "abandon" = "report" | "abandon"> = {
  [Told in Route]: { route: Told; body: Omit<BodyOf<`POST /v1/rollouts/:id/${Told}`>, "lease"> };
}[Route];

export const answer = (run_id: string, text: string): Result => ({
  route: "report",
  body: { output: truncate(text, MAX_OUTPUT_LENGTH), run_id },
});

export const agentFault = (run_id: string, error: string): Result => ({
  route: "report",
  body: { output: null, outcome: "failed", error: truncate(error, MAX_ERROR_LENGTH), run_id },
});

export const abandonment = (reason: string, retry: boolean): Result => ({
  route: "abandon",
  body: { reason: truncate(reason, MAX_REASON_LENGTH), retry },
});

/** The time is the model's fault if the run has spent the last half of it waiting for one call. */
export function overtime(runId: string, { timeout_ms }: ClaimedRollout, waitingSince: number | undefined): Result {
  const limit = `the time limit of ${timeout_ms / 1000} s`;
  return waitingSince !== undefined && Date.now() - waitingSince > timeout_ms / 2
    ? abandonment(`the model did not answer within ${limit}`, true)
    : agentFault(runId, `it ran past ${limit}`);
}
