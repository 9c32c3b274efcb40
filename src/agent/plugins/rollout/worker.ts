import type { Client } from "../../../api/client.ts";
import type { ClaimedRollout } from "../../../api/rollouts.ts";
import { repeat } from "../../../lib/repeat.ts";
import { messageOf } from "../../../lib/text.ts";
import { newAttempt, objectionTo, runAttempt } from "./attempt.ts";
import type { RolloutApi } from "./host.ts";
import { keepLease } from "./lease.ts";
import { abandonment, Outbox } from "./outbox.ts";
import { clientFor, describeFailure } from "./service.ts";
import { ID, type Settings, unfitHost } from "./settings.ts";
import type { Attempt } from "./shared.ts";

const WAIT_MS = 20_000;
const RETRY_MS = 2000;
/** Without a rest, a model that is down for a moment would use up a rollout's attempts. */
const REST_AFTER_FAULT_MS = 5000;
const LAST_DELIVERY_MS = 2000;
const LEASE_LOST = "the lease was lost";

/** Takes rollouts from the service and runs them, until it is stopped. */
export class Worker {
  readonly #api: RolloutApi;
  readonly #settings: Settings;
  readonly #service: Client;
  readonly #outbox: Outbox;
  readonly #stopping = new AbortController();
  readonly #slots: Promise<void>[];
  #lastTrouble?: string;

  constructor(api: RolloutApi, settings: Settings) {
    this.#api = api;
    this.#settings = settings;
    this.#service = clientFor(settings);
    this.#outbox = new Outbox(settings, (message) => this.#warn(message));
    const { signal } = this.#stopping;
    const onFailure = (error: unknown): void => {
      const trouble = describeFailure(error);
      if (!signal.aborted && trouble !== this.#lastTrouble) this.#warn(`waiting: ${trouble}`);
      this.#lastTrouble = trouble;
    };
    api.logger.info(`${ID}: taking rollouts for ${settings.agent} from ${settings.url}`);
    this.#slots = Array.from({ length: settings.concurrency }, () =>
      repeat(() => this.#work(), { signal, retryMs: RETRY_MS, onFailure }),
    );
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#slots);
    // What cannot go now is on disk for the next start.
    await this.#outbox.deliver(this.#service, LAST_DELIVERY_MS).catch(() => {});
  }

  #warn(message: string): void {
    this.#api.logger.warn(`${ID}: ${message}`);
  }

  /** Resolves to the pause before the next round. */
  async #work(): Promise<number> {
    // Results go first, because a claim takes away the leases that expired during an outage.
    await this.#outbox.deliver(this.#service);
    const unfit = unfitHost(this.#api.runtime.config.current());
    if (unfit) throw new Error(`${unfit.message} [${unfit.reason}]`);
    const rollout = await this.#claim();
    if (!rollout) return 0;
    const objection = objectionTo(rollout, this.#api, this.#settings);
    if (!objection) return this.#run(newAttempt(rollout, this.#settings));
    this.#warn(`not running ${rollout.id}: ${objection}`);
    this.#outbox.add(rollout, abandonment(objection, false));
    return 0;
  }

  async #claim(): Promise<ClaimedRollout | null> {
    const { rollout } = await this.#service.call("POST /v1/agents/:agent/rollouts/claim", {
      params: { agent: this.#settings.agent },
      body: { wait_ms: WAIT_MS },
      signal: AbortSignal.any([this.#stopping.signal, AbortSignal.timeout(2 * WAIT_MS)]),
    });
    if (rollout === undefined) throw new Error(`${this.#settings.url} is not a Spanwheel service`);
    this.#lastTrouble = undefined;
    return rollout;
  }

  async #run(attempt: Attempt): Promise<number> {
    const { rollout, stop, sessionKeys } = attempt;
    const { signal } = this.#stopping;
    const giveUp = (): void => stop.abort("the worker was stopped");
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp, { signal: stop.signal });
    const dropLease = keepLease(this.#service, rollout, () => stop.abort(LEASE_LOST));
    const result = await runAttempt(this.#api, attempt);
    dropLease();
    if (stop.signal.reason === LEASE_LOST) this.#warn(`stopped ${rollout.id}: ${LEASE_LOST}`);
    else this.#outbox.add(rollout, result);
    // Deleting a session aborts its run, and keeps later tasks from reading it.
    const deletions = sessionKeys.map((sessionKey) =>
      this.#api.runtime.subagent
        .deleteSession({ sessionKey })
        .catch((error) => this.#warn(`could not delete ${sessionKey}: ${messageOf(error)}`)),
    );
    await Promise.all([...deletions, signal.aborted || this.#outbox.deliver(this.#service)]);
    return result.route === "report" ? 0 : REST_AFTER_FAULT_MS;
  }
}
