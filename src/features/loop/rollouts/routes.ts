import { setTimeout as sleep } from "node:timers/promises";
import { Claim, rolloutApi } from "../../../api/rollouts.ts";
import { type App, serve } from "../../../api/server.ts";
import { Refusal } from "../../../lib/errors.ts";
import { agentFor, type Caller, requireVisible } from "../../../model/caller.ts";
import { type Masker, maskerFor, type PolicyStores } from "../../../model/masks.ts";
import type { RolloutStores } from "./stores.ts";

/** The campaign may run in another process, so only the database can tell that there is work. */
const POLL_MS = 200;

export function rolloutRoutes(app: App, store: RolloutStores & PolicyStores): void {
  const { rollouts } = store;
  const closing = new AbortController();
  app.addHook("preClose", async () => closing.abort());

  async function underLease(
    caller: Caller,
    id: string,
    act: (masked: Masker) => Promise<boolean>,
  ): Promise<{ id: string }> {
    const { agent } = requireVisible(await rollouts.get(id), caller.agent, "rollout");
    if (!(await act(await maskerFor(store, agent))))
      throw new Refusal("conflict", "the lease is lost: stop the run and report nothing");
    return { id };
  }

  serve(app, rolloutApi, {
    "POST /v1/agents/:agent/rollouts/claim": async ({ caller, params, body }, reply) => {
      const agent = agentFor(caller, params.agent);
      const { wait_ms, lease_ms } = body ?? Claim.parse({});
      const [gone, deadline] = [new AbortController(), Date.now() + wait_ms];
      reply.raw.once("close", () => gone.abort());
      const signal = AbortSignal.any([closing.signal, gone.signal]);
      await rollouts.noteWorker(agent);
      while (!signal.aborted) {
        const rollout = await rollouts.claim(agent, lease_ms);
        if (rollout || Date.now() >= deadline) return { rollout };
        await sleep(Math.min(POLL_MS, deadline - Date.now()), undefined, { signal }).catch(() => {});
      }
      return { rollout: null };
    },
    "POST /v1/rollouts/:id/heartbeat": ({ caller, params: { id }, body: { lease } }) =>
      underLease(caller, id, () => rollouts.heartbeat({ id, lease })),
    "POST /v1/rollouts/:id/report": ({ caller, params: { id }, body: { lease, ...report } }) =>
      underLease(caller, id, (masked) => rollouts.report({ id, lease }, masked(report))),
    "POST /v1/rollouts/:id/abandon": ({ caller, params: { id }, body: { lease, reason, retry } }) =>
      underLease(caller, id, (masked) => rollouts.abandon({ id, lease }, masked({ reason }).reason, retry)),
  });
}
