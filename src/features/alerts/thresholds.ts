// Operators' limits on measures. Each is kept with its state, so that replicas agree on when it was crossed.
import { describeCondition, describeFilter, formatMeasure } from "../../api/threshold-text.ts";
import { MAX_THRESHOLDS, type Threshold, type ThresholdInput } from "../../api/thresholds.ts";
import { FilterQuery } from "../../api/turn-filter.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { HOUR, isoOf } from "../../lib/time.ts";
import { isAttributeName } from "../../model/own-attributes.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { READ, type Reading } from "./measures.ts";
import { type Alert, type AlertStores, pagePath } from "./store.ts";

const SETTING = "webhook.thresholds";
/** A check reads every turn in its window, so a long window is checked this many times within its length. */
const CHECKS_IN_WINDOW = 120;
const SUMS = new Set(["cost_usd", "turns", "finding_turns", "tokens", "unpriced_turns"]);
/** Their values may name a person, and erasure reaches neither alerts nor the audit log. */
const PERSONAL = new Set(["user_id", "conversation_id", "run_id", "trace_id", "q", "error_kind"]);

const isPersonal = (name: string): boolean => PERSONAL.has(name) || isAttributeName(name);
const discreet = (filter: Threshold["filter"]): Threshold["filter"] =>
  Object.fromEntries(Object.entries(filter).map(([name, value]) => [name, isPersonal(name) ? "…" : value]));

export const listThresholds = async ({ settings }: AlertStores): Promise<Threshold[]> =>
  (await settings.get<Threshold[]>(SETTING)) ?? [];

export async function addThreshold({ alerts }: AlertStores, wanted: ThresholdInput, actor: string): Promise<Threshold> {
  const added = { id: newId("thr"), ...wanted, value: null, checked_at: null, crossed_at: null };
  await alerts.change<Threshold[]>(SETTING, (all = []) => {
    if (all.length >= MAX_THRESHOLDS)
      throw new Refusal("too_large", `there can be at most ${MAX_THRESHOLDS} thresholds`);
    const details = { ...wanted, filter: discreet(wanted.filter) };
    return { value: [...all, added], audit: { actor, action: "threshold.add", subject: added.id, details } };
  });
  return added;
}

export function removeThreshold({ alerts }: AlertStores, id: string, actor: string): Promise<void> {
  return alerts.change<Threshold[]>(SETTING, (all = []) => {
    if (!all.some((one) => one.id === id)) throw new Refusal("not_found", "there is no such threshold");
    return { value: all.filter((one) => one.id !== id), audit: { actor, action: "threshold.remove", subject: id } };
  });
}

/** Undefined where the reading cannot tell, which leaves the threshold as it was. */
function isCrossed(
  { measure, direction, limit, min_turns }: Threshold,
  { value, turns, isPartial }: Reading,
): boolean | undefined {
  if (value === null || (isPartial && direction === "below" && value < limit)) return undefined;
  const isBeyond = direction === "above" ? value > limit : value < limit;
  // A sum that has fallen with the traffic has recovered, while a rate over few turns says nothing.
  return turns >= min_turns || (SUMS.has(measure) && !isBeyond) ? isBeyond : undefined;
}

function alertOf(threshold: Threshold, { value, turns, isPartial }: Reading, now: number): Alert {
  const { id, name, measure, direction, limit, window_minutes, filter } = threshold;
  const among = describeFilter(discreet(filter));
  const figure = `${isPartial ? "at least " : ""}${formatMeasure(measure, value ?? 0)}`;
  const period = { from: isoOf(now - window_minutes * 60_000), to: isoOf(now) };
  return {
    id: `threshold:${id}:${now}`,
    event: "threshold_crossed",
    agent: filter.agent ?? null,
    text: `${name ?? "Threshold crossed"}: ${describeCondition(threshold)}${among && ` (${among})`}. It is ${figure}, over ${turns} ${turns === 1 ? "turn" : "turns"}.`,
    path: Object.keys(filter).some(isPersonal)
      ? "/settings/webhook"
      : pagePath("/trajectories", { ...filter, ...period }),
    details: { threshold_id: id, name, measure, direction, limit, window_minutes, value, turns },
  };
}

async function check(stores: AlertStores & TrajectoryStores, threshold: Threshold): Promise<void> {
  const { id, measure, window_minutes, filter, checked_at } = threshold;
  const [now, window] = [Date.now(), window_minutes * 60_000];
  // Just under the pace of the checks, so that a window of an hour misses none.
  const pause = Math.min(HOUR, window / CHECKS_IN_WINDOW) * 0.9;
  if (checked_at !== null && now - Date.parse(checked_at) < pause) return;
  const period = { from: new Date(now - window), to: new Date(now) };
  const reading = await READ[measure](stores.slices, { ...FilterQuery.parse(filter), ...period });
  await stores.alerts.change<Threshold[]>(SETTING, (all = []) => {
    const at = all.findIndex((one) => one.id === id && one.checked_at === checked_at);
    const stored = all[at];
    // It was removed meanwhile, or another replica was faster.
    if (!stored) return undefined;
    const crossed = isCrossed(stored, reading) ?? stored.crossed_at !== null;
    const crossed_at = crossed ? (stored.crossed_at ?? isoOf(now)) : null;
    return {
      value: all.with(at, { ...stored, value: reading.value, checked_at: isoOf(now), crossed_at }),
      alerts: crossed && stored.crossed_at === null ? [alertOf(stored, reading, now)] : [],
    };
  });
}

export async function checkThresholds(stores: AlertStores & TrajectoryStores, signal?: AbortSignal): Promise<void> {
  for (const threshold of await listThresholds(stores)) if (!signal?.aborted) await check(stores, threshold);
}
