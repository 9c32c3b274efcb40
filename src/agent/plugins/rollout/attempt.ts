// Runs one task as a turn of the agent, and tells the agent's faults from everyone else's.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { abandonment, agentFault, answer, overtime, type Result } from "../../rollouts/results.ts";
import type { RolloutApi, RunEnd } from "./host.ts";
import { type Attempt, remember, shared } from "./shared.ts";

const PAUSE_MS = 200;
/** The host's words for what the model itself got wrong. Any other error is not held against the agent. */
const AGENT_FAULT =
  /malformed tool call|context overflow|context.(length|window).exceeded|couldn't generate a response/i;

/** The host finds an endpoint by its model's name alone, so two of one name take turns. */
function isNameTaken({ rollout: { model } }: Attempt): boolean {
  if (!model || !("base_url" in model)) return false;
  return [...shared.attempts.values()].some(
    ({ stop, rollout: { model: other } }) =>
      !stop.signal.aborted && other?.name === model.name && !isDeepStrictEqual(other, model),
  );
}

/** Undefined when the time is up. */
async function endOf({ runtime }: RolloutApi, { runId, rollout, stop }: Attempt): Promise<RunEnd | undefined> {
  const deadline = Date.now() + rollout.timeout_ms;
  const stopped = once(stop.signal, "abort").then(() => undefined);
  while (Date.now() < deadline && !stop.signal.aborted) {
    const end = await Promise.race([runtime.subagent.waitForRun({ runId, timeoutMs: deadline - Date.now() }), stopped]);
    const isOver = end?.status === "ok" || end?.status === "error" || end?.endedAt !== undefined;
    if (isOver && !end?.retryableTransportError) return end;
    await sleep(PAUSE_MS, undefined, { signal: stop.signal }).catch(() => {});
  }
  stop.signal.throwIfAborted();
  return undefined;
}

function resultOf({ runId, rollout, waitingSince, modelError }: Attempt, end: RunEnd | undefined): Result {
  if (!end) return overtime(runId, rollout, waitingSince);
  if (end.yielded)
    return abandonment("the agent left its answer to a later turn, which a rollout does not have", false);
  if (end.status === "ok") return answer(runId, end.terminalReply?.text ?? "");
  const error = modelError ?? end.error ?? `OpenClaw ended the run (${end.status})`;
  return AGENT_FAULT.test(error) ? agentFault(runId, error) : abandonment(`the run failed: ${error}`, true);
}

export async function runAttempt(api: RolloutApi, attempt: Attempt): Promise<Result> {
  const { rollout, runId, sessionKeys, stop } = attempt;
  const [sessionKey] = sessionKeys;
  while (isNameTaken(attempt) && !stop.signal.aborted) await sleep(PAUSE_MS);
  stop.signal.throwIfAborted();
  remember(sessionKey, attempt);
  if (rollout.model && "base_url" in rollout.model) shared.endpoints.set(rollout.model.name, rollout.model);
  attempt.waitingSince = Date.now();
  await api.runtime.subagent.run({ sessionKey, message: rollout.task.input, deliver: false, idempotencyKey: runId });
  const end = await endOf(api, attempt);
  stop.signal.throwIfAborted();
  return resultOf(attempt, end);
}
