import { createClient } from "../../api/client.ts";
import type { ClaimedRollout } from "../../api/rollouts.ts";
import { newId } from "../../lib/ids.ts";
import { repeat } from "../../lib/repeat.ts";
import { messageOf } from "../../lib/text.ts";
import type { Declined } from "../../model/declined.ts";
import { httpUrl } from "../../model/endpoints.ts";
import { probe } from "../releases/network.ts";
import { keepLease } from "./lease.ts";
import { openOutbox } from "./outbox.ts";
import { abandonment } from "./results.ts";
import type { Runner } from "./runner.ts";
import { describeFailure } from "./service.ts";
import { ID, type Settings } from "./settings.ts";

const WAIT_MS = 20_000;
const RETRY_MS = 2000;
/** Without a rest, a model that is down for a moment would use up a rollout's attempts. */
const REST_AFTER_FAULT_MS = 5000;
const LAST_DELIVERY_MS = 2000;
const LEASE_LOST = "the lease was lost";

function unlistedOrigin({ model }: ClaimedRollout, { modelOrigins }: Settings): string | undefined {
  if (!model || !("base_url" in model) || modelOrigins.includes(httpUrl(model.base_url)?.origin ?? ""))
    return undefined;
  return `${model.base_url} is at no origin in the modelOrigins of the worker's ${ID}`;
}

/** A verdict would otherwise be given to weights that never ran. */
const unservedWeights = async (
  { model }: ClaimedRollout,
  runner: Runner,
  settings: Settings,
): Promise<Declined | undefined> =>
  model && "weights_digest" in model ? probe(runner.fetch ?? fetch, model, settings) : undefined;

/** Takes rollouts from the service and runs them, until the returned function is called. */
export function startWorker(runner: Runner, settings: Settings): () => Promise<void> {
  const warn = (message: string): void => runner.logger.warn(`${ID}: ${message}`);
  const service = createClient({ url: settings.url, key: settings.key, fetch: runner.fetch });
  const outbox = openOutbox(settings, service, warn);
  const stopping = new AbortController();
  const { signal } = stopping;
  let lastTrouble: string | undefined;

  async function run(rollout: ClaimedRollout): Promise<number> {
    const stop = new AbortController();
    const giveUp = (): void => stop.abort("the worker was stopped");
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp, { signal: stop.signal });
    const dropLease = keepLease(service, rollout, () => stop.abort(LEASE_LOST));
    const started = runner.start({ rollout, runId: newId("run"), stop });
    const result = await started.result.catch((error) => abandonment(messageOf(error) || "the host failed", true));
    stop.abort();
    dropLease();
    if (stop.signal.reason === LEASE_LOST) warn(`stopped ${rollout.id}: ${LEASE_LOST}`);
    else outbox.add(rollout, result);
    const cleaning = started.cleanUp().catch((error) => warn(`could not clear up ${rollout.id}: ${messageOf(error)}`));
    await Promise.all([cleaning, signal.aborted || outbox.deliver()]);
    return result.route === "report" ? 0 : REST_AFTER_FAULT_MS;
  }

  /** Resolves to the pause before the next round. */
  async function work(): Promise<number> {
    // Results go first, because a claim takes away the leases that expired during an outage.
    await outbox.deliver();
    const unfit = runner.unfit();
    if (unfit) throw new Error(`${unfit.message} [${unfit.reason}]`);
    const { rollout } = await service.call("POST /v1/agents/:agent/rollouts/claim", {
      params: { agent: settings.agent },
      body: { wait_ms: WAIT_MS },
      signal: AbortSignal.any([signal, AbortSignal.timeout(2 * WAIT_MS)]),
    });
    if (rollout === undefined) throw new Error(`${settings.url} is not a Spanwheel service`);
    lastTrouble = undefined;
    if (!rollout) return 0;
    // An older service sends none.
    rollout.task.history ??= [];
    const obstacle = unlistedOrigin(rollout, settings) ?? (await runner.obstacleTo(rollout))?.message;
    const unserved = obstacle ? undefined : await unservedWeights(rollout, runner, settings);
    const [objection, mayPass] = [obstacle ?? unserved?.message, unserved?.reason === "endpoint_down"];
    if (!objection) return run(rollout);
    warn(`not running ${rollout.id}: ${objection}`);
    outbox.add(rollout, abandonment(objection, mayPass));
    return mayPass ? REST_AFTER_FAULT_MS : 0;
  }

  function onFailure(error: unknown): void {
    const trouble = describeFailure(error);
    if (!signal.aborted && trouble !== lastTrouble) warn(`waiting: ${trouble}`);
    lastTrouble = trouble;
  }

  runner.logger.info(`${ID}: taking rollouts for ${settings.agent} from ${settings.url}`);
  const slots = Array.from({ length: settings.concurrency }, () =>
    repeat(work, { signal, retryMs: RETRY_MS, onFailure }),
  );
  return async () => {
    stopping.abort();
    await Promise.all(slots);
    // What cannot go now is on disk for the next start.
    await outbox.deliver(LAST_DELIVERY_MS).catch(() => {});
  };
}
