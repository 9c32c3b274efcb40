import { approvalPolicyApi } from "../../api/approval-policy.ts";
import { releaseApi } from "../../api/releases.ts";
import { type App, serve } from "../../api/server.ts";
import { statusApi } from "../../api/status.ts";
import { agentFor, operatorOf } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import { approve, reject, rollBack } from "./decide.ts";
import { propose } from "./propose.ts";
import { readApprovalPolicy, setApprovalPolicy } from "./second-person.ts";
import { agentStatus, serviceStatus } from "./status.ts";
import type { ReleaseStores } from "./store.ts";
import { answerFor, listReleases, viewRelease } from "./view.ts";

/** Each note is a synced commit, and `status` needs no finer a time. */
const FETCH_NOTE_INTERVAL_MS = 10_000;

export function releaseRoutes(app: App, { store }: Context<ReleaseStores>): void {
  const recentlyNoted = new Set<string>();

  function noteFetch(agent: string): void {
    if (recentlyNoted.has(agent)) return;
    recentlyNoted.add(agent);
    setTimeout(() => recentlyNoted.delete(agent), FETCH_NOTE_INTERVAL_MS).unref();
    store.releases.noteFetch(agent).catch((error) => app.log.warn({ err: error }, "could not note a release fetch"));
  }

  serve(app, releaseApi, {
    async "GET /v1/agents/:agent/release"({ caller, params, headers }, reply) {
      const answer = await answerFor(store.releases, agentFor(caller, params.agent));
      noteFetch(params.agent);
      // The id is there because generations repeat when a store is restored from a backup.
      const etag = `"${answer.generation}-${answer.release?.id ?? "none"}"`;
      reply.header("etag", etag).header("cache-control", "private, no-cache");
      return headers["if-none-match"]?.includes(etag) ? reply.code(304).send() : answer;
    },
    "POST /v1/agents/:agent/releases": ({ caller, params, body }) =>
      propose(store, agentFor(caller, params.agent), body, caller.name),
    "GET /v1/agents/:agent/releases": async ({ caller, params }) => ({
      items: await listReleases(store, agentFor(caller, params.agent)),
    }),
    "GET /v1/releases/:id": ({ caller, params }) => viewRelease(store, params.id, caller.agent),
    "POST /v1/releases/:id/approve": ({ caller, params, body }) => approve(store, params.id, body, operatorOf(caller)),
    "POST /v1/releases/:id/reject": ({ caller, params, body }) =>
      reject(store, params.id, body.reason, operatorOf(caller)),
    "POST /v1/agents/:agent/rollback": ({ caller, params, body }) =>
      rollBack(store, params.agent, body, operatorOf(caller)),
  });

  serve(app, approvalPolicyApi, {
    "GET /v1/approval-policy": () => readApprovalPolicy(store.settings),
    "PUT /v1/approval-policy": ({ caller, body }) => setApprovalPolicy(store.settings, body, operatorOf(caller)),
  });

  serve(app, statusApi, {
    "GET /v1/status": ({ caller }) => serviceStatus(store, caller),
    "GET /v1/agents/:agent/status": ({ caller, params }) => agentStatus(store, agentFor(caller, params.agent)),
  });
}
