// Notices what spans alone can tell, and sends what is due. Other features queue the alerts about their own events.
import { DAY, HOUR } from "../../lib/time.ts";
import { hasRisen, percent, type Rate } from "../../model/rates.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { checkFindings } from "./new-findings.ts";
import { type Alert, type AlertStores, pagePath } from "./store.ts";
import { checkThresholds, listThresholds } from "./thresholds.ts";
import { deliver, readWebhook } from "./webhook.ts";

export type Needs = AlertStores & TrajectoryStores;

const MAX_DELIVERIES_PER_CHECK = 20;
const MIN_RECENT_FAILURES = 5;
const MIN_USUAL_CALLS = 20;
/** Every tool is tested all day long, so the bar is far above the usual two standard errors. */
const LEAST_JUMP = { rise: 0.1, standardErrors: 4 };

/** How often an idle project is opened for its thresholds, whose windows move on, and else to see what is unsent. */
const [IDLE_THRESHOLDS_MS, IDLE_CHECK_MS] = [5 * 60_000, HOUR];

async function lastTurnOf({ turns }: Needs, agent: string): Promise<{ id: string; endedAt: number } | undefined> {
  const [last] = (await turns.list({ agent, rollouts: false }, { limit: 1 })).items;
  return last && { id: last.id, endedAt: Date.parse(last.started_at) + last.duration_ms };
}

async function silence(stores: Needs, agent: string, afterMinutes: number): Promise<Alert[]> {
  const last = await lastTurnOf(stores, agent);
  if (!last) return [];
  const { endedAt } = last;
  const overdue = Date.now() - endedAt - afterMinutes * 60_000;
  // An agent retired long before the webhook was set is not news.
  if (overdue < 0 || overdue > DAY) return [];
  const last_span_at = new Date(endedAt).toISOString();
  const text = `${agent} has reported no turn since ${last_span_at}.`;
  return [
    {
      id: `silent:${last.id}`,
      event: "recorder_silent",
      agent,
      text,
      path: pagePath("/trajectories", { agent }),
      details: { last_span_at },
    },
  ];
}

async function failureRates({ stats }: Needs, agent: string, from: number, to?: number): Promise<Map<string, Rate>> {
  const period = { from: new Date(from), to: to === undefined ? undefined : new Date(to) };
  const rates = new Map<string, Rate>();
  for (const { name, label, count } of await stats.totals(["tool"], { agent, ...period })) {
    const rate = rates.get(name) ?? { count: 0, of: 0 };
    rates.set(name, { count: rate.count + (label === "failed" ? count : 0), of: rate.of + count });
  }
  return rates;
}

/** This hour and the last, against the week before them. */
async function toolFailures(stores: Needs, agent: string): Promise<Alert[]> {
  const since = Math.floor(Date.now() / HOUR) * HOUR - HOUR;
  const failing = [...(await failureRates(stores, agent, since))].filter(
    ([, { count }]) => count >= MIN_RECENT_FAILURES,
  );
  if (failing.length === 0) return [];
  const usualRates = await failureRates(stores, agent, since - 7 * DAY, since);
  return failing.flatMap(([tool, recent]): Alert[] => {
    const usual = usualRates.get(tool);
    if (!usual || usual.of < MIN_USUAL_CALLS || !hasRisen(usual, recent, LEAST_JUMP)) return [];
    const text = `${agent}: ${recent.count} of ${recent.of} recent calls of ${tool} failed (${percent(recent)}; usually ${percent(usual)}).`;
    const id = `failures:${Math.floor(Date.now() / DAY)}:${JSON.stringify([agent, tool])}`;
    const details = { tool, failed: recent.count, calls: recent.of, usual_failed: usual.count, usual_calls: usual.of };
    return [{ id, event: "tool_failures", agent, text, path: pagePath("/tools", { agent }), details }];
  });
}

/** When time alone may next raise an alert, given a check at `since`. */
export async function nextCheckAt(stores: Needs, since: number): Promise<number | undefined> {
  const { url, events, silent_after_minutes } = await readWebhook(stores.settings);
  if (!url) return undefined;
  let next = since + ((await listThresholds(stores)).length > 0 ? IDLE_THRESHOLDS_MS : IDLE_CHECK_MS);
  for (const agent of events.includes("recorder_silent") ? await stores.stats.agents() : []) {
    const silentAt = ((await lastTurnOf(stores, agent))?.endedAt ?? 0) + silent_after_minutes * 60_000;
    if (silentAt >= since) next = Math.min(next, silentAt);
  }
  return next;
}

/** Replicas may run it at the same time. */
export async function checkAlerts(
  stores: Needs,
  { signal, publicUrl }: { signal?: AbortSignal; publicUrl?: string } = {},
): Promise<void> {
  const { alerts, settings, stats } = stores;
  const { url, events, silent_after_minutes } = await readWebhook(settings);
  if (!url) return;
  for (const agent of await stats.agents()) {
    if (events.includes("recorder_silent")) await alerts.enqueue(await silence(stores, agent, silent_after_minutes));
    if (events.includes("tool_failures")) await alerts.enqueue(await toolFailures(stores, agent));
  }
  const checks = await Promise.allSettled([
    events.includes("new_finding") && checkFindings(stores),
    checkThresholds(stores, signal),
  ]);
  for (let sent = 0; sent < MAX_DELIVERIES_PER_CHECK && !signal?.aborted; sent++) {
    const alert = await alerts.claim();
    if (!alert || !(await deliver(settings, alert, publicUrl)).ok) break;
    await alerts.markDelivered(alert.id);
  }
  // Only now, so that a query which keeps failing holds up no other alert.
  for (const check of checks) if (check.status === "rejected") throw check.reason;
}
