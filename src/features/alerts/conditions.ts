import { DAY, HOUR } from "../../lib/time.ts";
import { hasRisen, percent, type Rate } from "../../model/rates.ts";
import { agentStatus } from "../releases/status.ts";
import type { ReleaseStores } from "../releases/stores.ts";
import { type ToolStatistics, toolStatistics } from "../statistics/tools.ts";
import type { Alert, AlertEvent, Webhook } from "./alert.ts";

const MIN_RECENT_FAILURES = 5;
const MIN_USUAL_CALLS = 20;
/** Every tool is tested all day long, so the bar is far above the usual two standard errors. */
const LEAST_JUMP = { rise: 0.1, standardErrors: 4 };

type Condition = (stores: ReleaseStores, agent: string, webhook: Webhook) => Promise<Alert[]>;

const recorderSilent: Condition = async ({ turns }, agent, { silent_after_minutes }) => {
  const [last] = (await turns.list({ agent, rollouts: false }, { limit: 1 })).items;
  if (!last) return [];
  const endedAt = Date.parse(last.started_at) + last.duration_ms;
  const overdue = Date.now() - endedAt - silent_after_minutes * 60_000;
  // An agent retired long before the webhook was set is not news.
  if (overdue < 0 || overdue > DAY) return [];
  const last_span_at = new Date(endedAt).toISOString();
  const text = `${agent} has reported no turn since ${last_span_at}.`;
  return [{ id: `silent:${last.id}`, event: "recorder_silent", agent, text, details: { last_span_at } }];
};

const failureRate = ({ failed, calls }: ToolStatistics): Rate => ({ count: failed, of: calls });

const hasJumped = (recent: ToolStatistics, usual: ToolStatistics): boolean =>
  recent.failed >= MIN_RECENT_FAILURES &&
  usual.calls >= MIN_USUAL_CALLS &&
  hasRisen(failureRate(usual), failureRate(recent), LEAST_JUMP);

/** This hour and the last, against the week before them. */
const toolFailures: Condition = async ({ stats }, agent) => {
  const since = Math.floor(Date.now() / HOUR) * HOUR - HOUR;
  const recentTools = await toolStatistics(stats, { agent, from: new Date(since) });
  if (!recentTools.some(({ failed }) => failed >= MIN_RECENT_FAILURES)) return [];
  const usualTools = await toolStatistics(stats, { agent, from: new Date(since - 7 * DAY), to: new Date(since) });
  return recentTools.flatMap((recent): Alert[] => {
    const usual = usualTools.find(({ name }) => name === recent.name);
    if (!usual || !hasJumped(recent, usual)) return [];
    const { name: tool, failed, calls } = recent;
    const text = `${agent}: ${failed} of ${calls} recent calls of ${tool} failed (${percent(failureRate(recent))}; usually ${percent(failureRate(usual))}).`;
    const id = `failures:${Math.floor(Date.now() / DAY)}:${JSON.stringify([agent, tool])}`;
    return [
      {
        id,
        event: "tool_failures",
        agent,
        text,
        details: { tool, failed, calls, usual_failed: usual.failed, usual_calls: usual.calls },
      },
    ];
  });
};

const candidateWaiting: Condition = async ({ releases }, agent) =>
  (await releases.list(agent))
    .filter(({ state }) => state === "candidate")
    .map(({ id, digest }) => ({
      id: `candidate:${id}`,
      event: "candidate_waiting",
      agent,
      text: `${agent} has a candidate release waiting for approval: ${id}.`,
      details: { release_id: id, digest },
    }));

const rollbackRecommended: Condition = async (stores, agent) => {
  if ((await stores.releases.pointer(agent)).release_id === null) return [];
  const { activation, active, generation } = await agentStatus(stores, agent);
  if (!activation?.rollback_advice) return [];
  const text = `${agent}: ${activation.rollback_advice}`;
  return [
    {
      id: `rollback:${active?.id}:${generation}`,
      event: "rollback_recommended",
      agent,
      text,
      details: { release_id: active?.id },
    },
  ];
};

/** Events without a condition are queued by whatever causes them. */
export const CONDITIONS: Partial<Record<AlertEvent, Condition>> = {
  recorder_silent: recorderSilent,
  tool_failures: toolFailures,
  candidate_waiting: candidateWaiting,
  rollback_recommended: rollbackRecommended,
};
