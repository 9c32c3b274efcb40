import type { Job } from "../../lib/jobs.ts";
import { type Alert, type AlertStores, readWebhook } from "../alerts/index.ts";
import { agentStatus } from "./status.ts";
import type { ReleaseStores } from "./store.ts";

const CHECK_INTERVAL_MS = 30_000;

async function waitingCandidates({ releases }: ReleaseStores, agent: string): Promise<Alert[]> {
  const waiting = (await releases.list(agent)).filter(({ state }) => state === "candidate");
  return waiting.map(({ id, digest }) => ({
    id: `candidate:${id}`,
    event: "candidate_waiting",
    agent,
    text: `${agent} has a candidate release waiting for approval: ${id}.`,
    path: `/releases/${id}`,
    details: { release_id: id, digest },
  }));
}

async function advisedRollback(stores: ReleaseStores, agent: string): Promise<Alert[]> {
  const { release_id, generation } = await stores.releases.pointer(agent);
  const advice = release_id && (await agentStatus(stores, agent)).activation?.rollback_advice;
  if (!advice) return [];
  const id = `rollback:${release_id}:${generation}`;
  return [
    {
      id,
      event: "rollback_recommended",
      agent,
      text: `${agent}: ${advice}`,
      path: `/releases/${release_id}`,
      details: { release_id },
    },
  ];
}

export const releaseAlerts = (stores: ReleaseStores & AlertStores): Job => ({
  task: "check releases for alerts",
  retryMs: CHECK_INTERVAL_MS,
  async step() {
    const { url, events } = await readWebhook(stores.settings);
    for (const agent of url ? await stores.releases.agents() : []) {
      if (events.includes("candidate_waiting")) await stores.alerts.enqueue(await waitingCandidates(stores, agent));
      if (events.includes("rollback_recommended")) await stores.alerts.enqueue(await advisedRollback(stores, agent));
    }
    return CHECK_INTERVAL_MS;
  },
});
