import { type Days, Quota, type Usage, type UsageDay } from "../../api/usage.ts";
import { oneAtATime } from "../../lib/one-at-a-time.ts";
import { DAY } from "../../lib/time.ts";
import {
  dayOf,
  describeReached,
  endOfDay,
  INGESTED,
  MEASURES,
  type Measure,
  type Meter,
  OverQuota,
  RATE,
} from "../../model/usage.ts";
import { addUsage } from "../../storage/daily-usage.ts";
import type { Engine } from "../../storage/engine.ts";
import { type SettingsStore, settingsStore } from "../../storage/settings.ts";
import { readDays, totalOf } from "./days.ts";
import { Rate } from "./rate.ts";

const QUOTA = "quota";
/** How soon another process's change of the quota shows. Until then an export asks the database nothing for it. */
const QUOTA_KEPT_MS = 1000;
const SAVE_REFUSALS_MS = 1000;
/** Longer than any cycle waits to be resumed. */
const ROLLOUTS_KEPT_MS = 30 * DAY;

/** One project's usage and limits. All of its state, the rate's too, is its store's own. */
export class UsageStore implements Meter {
  readonly project: string;
  readonly #engine: Engine;
  readonly #settings: SettingsStore;
  readonly #rate = new Rate();
  #kept?: { quota: Quota; at: number };
  #unsavedRefusals = 0;
  #refusalsSavedAt = Number.NEGATIVE_INFINITY;
  readonly #saving = oneAtATime();

  constructor(engine: Engine, project: string) {
    this.project = project;
    this.#engine = engine;
    this.#settings = settingsStore(engine);
  }

  async quota(): Promise<Quota> {
    const quota = Quota.parse((await this.#settings.get(QUOTA)) ?? {});
    this.#kept = { quota, at: performance.now() };
    this.#rate.set(quota[RATE]);
    return quota;
  }

  async setQuota(quota: Quota, actor: string): Promise<Quota> {
    await this.#settings.set(QUOTA, quota, { actor, action: "quota.set", details: quota });
    return this.quota();
  }

  async report(range: Days): Promise<Usage> {
    await this.#saveRefusals();
    const [quota, days] = [await this.quota(), await readDays(this.#engine.reader, range)];
    const reached = (await this.reached(MEASURES)).map(({ quota, message }) => ({ quota: quota as Measure, message }));
    return { ...totalOf(days), days, today: await this.#usedOn(dayOf(Date.now())), quota, reached };
  }

  async reached(measures: readonly Measure[]): Promise<OverQuota[]> {
    const quota = await this.#recentQuota();
    if (measures.every((measure) => quota[measure] === null)) return [];
    const now = Date.now();
    const used = await this.#usedOn(dayOf(now));
    return measures.flatMap((measure) => {
      const limit = quota[measure];
      if (limit === null || used[measure] < limit) return [];
      return new OverQuota(measure, describeReached(measure, limit, now), endOfDay(now) - now);
    });
  }

  async require(...measures: Measure[]): Promise<void> {
    const [refusal] = await this.reached(measures);
    if (refusal) throw refusal;
  }

  async admitExport(): Promise<void> {
    await this.#recentQuota();
    this.requireRate();
    const [refusal] = await this.reached(INGESTED);
    if (refusal) this.#refuse(refusal);
  }

  requireRate(): void {
    const { waitMs, perSecond } = this.#rate;
    if (waitMs <= 0) return;
    const message = `this project is past its rate of ${perSecond} spans a second; retry in ${Math.ceil(waitMs / 1000)} s`;
    this.#refuse(new OverQuota(RATE, message, waitMs));
  }

  noteDecoded(spans: number): void {
    this.#rate.take(spans);
  }

  async addModelTokens(model_tokens: number): Promise<void> {
    if (model_tokens > 0) await addUsage(this.#engine.writer, { model_tokens });
  }

  addRollout(id: string): Promise<void> {
    return this.#engine.exclusively("usage", async (tx) => {
      const at = Date.now();
      await tx
        .deleteFrom("counted_rollouts")
        .where("at", "<", at - ROLLOUTS_KEPT_MS)
        .execute();
      const insert = tx.insertInto("counted_rollouts").values({ id, at }).returning("id");
      if (await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirst())
        await addUsage(tx, { rollouts: 1 });
    });
  }

  #refuse(refusal: OverQuota): never {
    this.#unsavedRefusals++;
    if (performance.now() - this.#refusalsSavedAt >= SAVE_REFUSALS_MS) void this.#saveRefusals();
    throw refusal;
  }

  async #usedOn(day: string): Promise<UsageDay> {
    return { day, ...totalOf(await readDays(this.#engine.reader, { from: day, to: day })) };
  }

  async #recentQuota(): Promise<Quota> {
    if (this.#kept && performance.now() - this.#kept.at < QUOTA_KEPT_MS) return this.#kept.quota;
    void this.#saveRefusals();
    return this.quota();
  }

  /** Many in one write, so that a flood of refusals costs few commits. On a full disk they wait. */
  #saveRefusals(): Promise<void> {
    if (this.#unsavedRefusals > 0) this.#refusalsSavedAt = performance.now();
    return this.#saving(async () => {
      const refused_exports = this.#unsavedRefusals;
      if (refused_exports === 0) return;
      this.#unsavedRefusals = 0;
      await addUsage(this.#engine.writer, { refused_exports }).catch(() => {
        this.#unsavedRefusals += refused_exports;
      });
    });
  }
}
