import { z } from "zod";
import { AgentParams, IdParams } from "../../../api/parameters.ts";
import type { App, Context } from "../../../app/context.ts";
import { Refusal } from "../../../lib/errors.ts";
import { agentFor, type Caller, requireVisible } from "../../../model/caller.ts";
import { Label } from "../../../model/fields.ts";
import { type Masker, maskerFor } from "../../../model/masks.ts";
import { Claim, claimRollout } from "./claim.ts";
import { Report } from "./report.ts";

const Held = z.strictObject({ lease: Label });
const Abandonment = Held.extend({
  reason: z.string().trim().min(1).max(2000),
  retry: z.boolean().default(true).describe("False when another attempt would fail in the same way"),
});

export function rolloutRoutes(app: App, { store }: Context): void {
  const { rollouts } = store;
  const [tags, config] = [["rollouts"], { access: "worker" } as const];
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

  const claiming = {
    tags,
    summary: "Lease the next rollout, if there is one",
    params: AgentParams,
    body: Claim.nullish(),
  };
  app.post(
    "/v1/agents/:agent/rollouts/claim",
    { config, schema: claiming },
    async ({ caller, params, body }, reply) => {
      const agent = agentFor(caller, params.agent);
      const gone = new AbortController();
      reply.raw.once("close", () => gone.abort());
      const signal = AbortSignal.any([closing.signal, gone.signal]);
      return { rollout: await claimRollout(rollouts, agent, body ?? Claim.parse({}), signal) };
    },
  );

  app.post(
    "/v1/rollouts/:id/heartbeat",
    { config, schema: { tags, summary: "Renew a lease", params: IdParams, body: Held } },
    ({ caller, params: { id }, body: { lease } }) => underLease(caller, id, () => rollouts.heartbeat({ id, lease })),
  );

  const reporting = { tags, summary: "Report what the agent did; a repeat counts once", params: IdParams };
  app.post(
    "/v1/rollouts/:id/report",
    { config, schema: { ...reporting, body: Report.extend(Held.shape) } },
    ({ caller, params: { id }, body: { lease, ...report } }) =>
      underLease(caller, id, (masked) => rollouts.report({ id, lease }, masked(report))),
  );

  const abandoning = { tags, summary: "Give a rollout back after a fault that is not the agent's", params: IdParams };
  app.post(
    "/v1/rollouts/:id/abandon",
    { config, schema: { ...abandoning, body: Abandonment } },
    ({ caller, params: { id }, body: { lease, reason, retry } }) =>
      underLease(caller, id, (masked) => rollouts.abandon({ id, lease }, masked({ reason }).reason, retry)),
  );
}
