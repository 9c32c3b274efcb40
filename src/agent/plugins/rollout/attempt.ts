// Runs one task as a turn of the agent, and tells the agent's faults from everyone else's.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ClaimedRollout } from "../../../api/rollouts.ts";
import { newId } from "../../../lib/ids.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import { httpUrl } from "../../../model/openclaw/endpoints.ts";
import { hostObstacle } from "../../../model/openclaw/turn-changes.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import type { RolloutApi, RunEnd } from "./host.ts";
import { abandonment, type Result } from "./outbox.ts";
import { ID, type Settings, unfitHost } from "./settings.ts";
import { type Attempt, remember, shared } from "./shared.ts";

/** Fits the service's limit on a request even if every character is escaped. */
const MAX_OUTPUT_LENGTH = 300_000;
const PAUSE_MS = 200;
/** The host's words for what the model itself got wrong. Any other error is not held against the agent. */
const AGENT_FAULT =
  /malformed tool call|context overflow|context.(length|window).exceeded|couldn't generate a response/i;

/** Says why this install will not run the rollout. */
export function objectionTo(rollout: ClaimedRollout, api: RolloutApi, { modelOrigins }: Settings): string | undefined {
  const { model } = rollout;
  if (model && "base_url" in model && !modelOrigins.includes(httpUrl(model.base_url)?.origin ?? ""))
    return `${model.base_url} is at no origin in the worker's plugins.entries.${ID}.config.modelOrigins`;
  const config = api.runtime.config.current();
  return (unfitHost(config) ?? hostObstacle(config, ID, rollout))?.message;
}

export function newAttempt(rollout: ClaimedRollout, { hostAgent }: Settings): Attempt {
  const runId = newId("run");
  return {
    rollout,
    runId,
    sessionKeys: [`agent:${hostAgent}:${ROLLOUT_SESSION}${runId}`],
    stop: new AbortController(),
  };
}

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
  const report = (body: Result<"report">["body"]): Result => ({ route: "report", body: { ...body, run_id: runId } });
  const crash = (error: string): Result => report({ output: null, outcome: "failed", error: truncate(error, 2000) });
  if (!end) {
    const limit = `the time limit of ${rollout.timeout_ms / 1000} s`;
    const isStalled = waitingSince !== undefined && Date.now() - waitingSince > rollout.timeout_ms / 2;
    return isStalled ? abandonment(`the model did not answer within ${limit}`, true) : crash(`it ran past ${limit}`);
  }
  if (end.yielded)
    return abandonment("the agent left its answer to a later turn, which a rollout does not have", false);
  if (end.status === "ok") return report({ output: truncate(end.terminalReply?.text ?? "", MAX_OUTPUT_LENGTH) });
  const error = modelError ?? end.error ?? `OpenClaw ended the run (${end.status})`;
  return AGENT_FAULT.test(error) ? crash(error) : abandonment(`the run failed: ${error}`, true);
}

/** Ends with the attempt stopped, so that nothing in its sessions can call another tool. */
export async function runAttempt(api: RolloutApi, attempt: Attempt): Promise<Result> {
  const { rollout, runId, sessionKeys, stop } = attempt;
  const [sessionKey] = sessionKeys;
  try {
    while (isNameTaken(attempt) && !stop.signal.aborted) await sleep(PAUSE_MS);
    stop.signal.throwIfAborted();
    remember(sessionKey, attempt);
    if (rollout.model && "base_url" in rollout.model) shared.endpoints.set(rollout.model.name, rollout.model);
    attempt.waitingSince = Date.now();
    await api.runtime.subagent.run({ sessionKey, message: rollout.task.input, deliver: false, idempotencyKey: runId });
    const end = await endOf(api, attempt);
    stop.signal.throwIfAborted();
    return resultOf(attempt, end);
  } catch (error) {
    return abandonment(messageOf(error) || "OpenClaw failed", true);
  } finally {
    stop.abort();
  }
}
