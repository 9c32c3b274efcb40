import { z } from "zod";
import { DAY } from "../../lib/time.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { ErasureStore } from "./erasure.ts";

export const MAX_RETENTION_DAYS = 36_500;
const SETTING = "retention";

export const Retention = z.strictObject({
  days: z.int().min(1).max(MAX_RETENTION_DAYS).nullable().describe("Null keeps traces for ever"),
});
export type Retention = z.infer<typeof Retention>;

export interface RetentionView extends Retention {
  /** Traces that are past the age and not yet removed. */
  expired_traces: number;
}

export interface RetentionStores {
  settings: SettingsStore;
  erasure: ErasureStore;
}

/** It moves once a day, because a sweep that removes something ends by reading the whole store. */
const cutoff = (days: number): Date => new Date((Math.floor(Date.now() / DAY) - days) * DAY);

export const readRetention = async ({ settings }: RetentionStores): Promise<Retention> =>
  (await settings.get<Retention>(SETTING)) ?? { days: null };

export const viewRetention = async ({ erasure }: RetentionStores, { days }: Retention): Promise<RetentionView> => ({
  days,
  expired_traces: days === null ? 0 : await erasure.countExpired(cutoff(days)),
});

export const saveRetention = ({ settings }: RetentionStores, retention: Retention, actor: string): Promise<void> =>
  settings.set(SETTING, retention, { actor, action: "retention.set", details: retention });

/** Gives the number of traces removed. Any number of processes may sweep at once. */
export async function sweep(stores: RetentionStores, signal?: AbortSignal): Promise<number> {
  const { days } = await readRetention(stores);
  // Without a retention nothing is old enough, but the files may still be due for a wipe.
  return stores.erasure.expire(days === null ? new Date(0) : cutoff(days), signal);
}
