import { repeat } from "../../../lib/repeat.ts";
import { messageOf } from "../../../lib/text.ts";
import { pathSegment } from "../../../model/names.ts";
import type { ClaimedRollout } from "../../../model/rollout.ts";
import { newAttempt, objectionTo, runAttempt } from "./attempt.ts";
import type { RolloutApi } from "./host.ts";
import { keepLease } from "./lease.ts";
import { abandonment, Outbox } from "./outbox.ts";
import { post, refusalIn } from "./service.ts";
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
  readonly #outbox: Outbox;
  readonly #stopping = new AbortController();
  readonly #slots: Promise<void>[];
  #lastTrouble?: string;

  constructor(api: RolloutApi, settings: Settings) {
    this.#api = api;
    this.#settings = settings;
    this.#outbox = new Outbox(settings, (message) => this.#warn(message));
    const { signal } = this.#stopping;
    const onFailure = (error: unknown): void => {
      if (!signal.aborted && messageOf(error) !== this.#lastTrouble) this.#warn(`waiting: ${messageOf(error)}`);
      this.#lastTrouble = messageOf(error);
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
    await this.#outbox.deliver(LAST_DELIVERY_MS).catch(() => {});
  }

  #warn(message: string): void {
    this.#api.logger.warn(`${ID}: ${message}`);
  }

  /** Resolves to the pause before the next round. */
  async #work(): Promise<number> {
    // Results go first, because a claim takes away the leases that expired during an outage.
    await this.#outbox.deliver();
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
    const path = `/v1/agents/${pathSegment(this.#settings.agent)}/rollouts/claim`;
    const signal = AbortSignal.any([this.#stopping.signal, AbortSignal.timeout(2 * WAIT_MS)]);
    const answer = await post(this.#settings, path, { wait_ms: WAIT_MS }, signal);
    if (answer.status !== 200 || answer.body.rollout === undefined) throw new Error(refusalIn(answer));
    this.#lastTrouble = undefined;
    return answer.body.rollout as ClaimedRollout | null;
  }

  async #run(attempt: Attempt): Promise<number> {
    const { rollout, stop, sessionKeys } = attempt;
    const { signal } = this.#stopping;
    const giveUp = (): void => stop.abort("the worker was stopped");
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp, { signal: stop.signal });
    const dropLease = keepLease(this.#settings, rollout, () => stop.abort(LEASE_LOST));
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
    await Promise.all([...deletions, signal.aborted || this.#outbox.deliver()]);
    return result.route === "report" ? 0 : REST_AFTER_FAULT_MS;
  }
}
