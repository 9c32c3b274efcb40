import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../lib/text.ts";
import { type Declined, declined, type Logger, logLine } from "../../model/declined.ts";
import type { ServedRelease } from "../../model/release.ts";
import { readReleaseCopy, type TaggedAnswer, writeReleaseCopy } from "../release-reader.ts";
import { askService, type Fetch, probe } from "./network.ts";
import { ID, type Settings } from "./settings.ts";

const FIRST_WAIT_MS = 2000;

/** Keeps the agent's release at hand, so that no turn has to ask for it. */
export class Watcher {
  readonly settings: Settings;
  readonly #logger: Logger;
  readonly #send: Fetch;
  /** The active release, unless its endpoint failed the last probe. */
  usable: ServedRelease | null = null;
  #answer?: TaggedAnswer;
  #running?: { firstPoll: Promise<unknown>; timer?: NodeJS.Timeout };
  #isFetching = false;
  /** The probe under way, which a second poll joins. */
  #probe?: { digest: string; fault: Promise<Declined | undefined> };
  readonly #said = new Set<string>();

  constructor(settings: Settings, logger: Logger, fetch: Fetch) {
    this.settings = settings;
    this.#logger = logger;
    this.#send = fetch;
  }

  /** What a new turn gets: the usable release, without any half that is switched off. */
  get offer(): ServedRelease | undefined {
    const { usable, settings } = this;
    if (!usable) return undefined;
    const [prompt, model] = [settings.applyPrompt ? usable.prompt : null, settings.applyModel ? usable.model : null];
    return prompt || model ? { ...usable, prompt, model } : undefined;
  }

  /** Resolves after the first poll or a short wait, and at once from then on. */
  async start(): Promise<void> {
    if (!this.#running) {
      this.#answer ??= this.#readCache();
      const { pollMs } = this.settings;
      const timer = pollMs > 0 ? setInterval(() => this.#poll(), pollMs).unref() : undefined;
      this.#running = { firstPoll: Promise.race([this.#poll(), sleep(FIRST_WAIT_MS, null, { ref: false })]), timer };
    }
    await this.#running.firstPoll;
  }

  stop(): void {
    clearInterval(this.#running?.timer);
    this.#running = undefined;
  }

  /** The two run side by side, so a service that hangs does not hold up the probe. */
  async #poll(): Promise<void> {
    await Promise.all([this.#vet(), this.#fetch()]);
  }

  /** Says a thing once, and again only after it was mended or the release changed. */
  say(notice: Declined, level: keyof Logger = "warn"): undefined {
    if (!this.#said.has(notice.reason)) this.#logger[level](logLine(ID, notice));
    this.#said.add(notice.reason);
  }

  refuse({ reason, message }: Declined): undefined {
    this.say(declined(reason, `not applying the release: ${message}`));
  }

  async #fetch(): Promise<void> {
    if (this.#isFetching) return;
    this.#isFetching = true;
    const answer = await askService(this.#send, this.settings, this.#answer);
    this.#isFetching = false;
    if ("reason" in answer) return this.say({ ...answer, message: `keeping the last good answer: ${answer.message}` });
    this.#mended(/^(service|answer)_/);
    if (answer === this.#answer) return;
    if (answer.release?.digest !== this.#answer?.release?.digest) this.#said.clear();
    this.#answer = answer;
    this.#writeCache(answer);
    await this.#vet();
  }

  async #vet(): Promise<void> {
    const release = this.#answer?.release ?? null;
    if (!(release?.model && "base_url" in release.model && this.settings.applyModel)) {
      this.usable = release;
      return;
    }
    const { digest, model } = release;
    // A release that was replaced stops now, however long the probe of its successor takes.
    if (this.usable?.digest !== digest) this.usable = null;
    if (this.#probe?.digest !== digest) this.#probe = { digest, fault: probe(this.#send, model, this.settings) };
    const fault = await this.#probe.fault;
    if (this.#probe?.digest === digest) this.#probe = undefined;
    if (this.#answer?.release?.digest !== digest) return;
    this.usable = fault ? null : release;
    if (fault) this.refuse(fault);
    else this.#mended(/^endpoint_/);
  }

  #readCache(): TaggedAnswer | undefined {
    const { cacheFile } = this.settings;
    try {
      return readReleaseCopy(cacheFile, this.settings);
    } catch (error) {
      return this.say(declined("cache_invalid", `ignoring ${cacheFile}: ${messageOf(error)}`));
    }
  }

  #writeCache(answer: TaggedAnswer): void {
    try {
      writeReleaseCopy(this.settings.cacheFile, this.settings, answer);
    } catch (error) {
      this.say(declined("cache_unwritable", `cannot keep the answer on disk: ${messageOf(error)}`));
    }
  }

  #mended(reasons: RegExp): void {
    for (const reason of this.#said) if (reasons.test(reason)) this.#said.delete(reason);
  }
}
