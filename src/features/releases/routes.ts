import { AgentParams, IdParams } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { agentFor, maySee, operatorOf } from "../../model/caller.ts";
import { Approval, approve, Rejection, Rollback, reject, rollBack } from "./decide.ts";
import { Proposal } from "./proposal.ts";
import { propose } from "./propose.ts";
import { agentStatus, knownAgents } from "./status.ts";
import { answerFor, listReleases, viewRelease } from "./view.ts";

/** Each note is a synced commit, and `status` needs no finer a time. */
const FETCH_NOTE_INTERVAL_MS = 10_000;

export function releaseRoutes(app: App, { store }: Context): void {
  const tags = ["releases"];
  const [read, operator] = [{ access: "read" }, { access: "operator" }] as const;
  const ofAgent = { tags, params: AgentParams };
  const ofRelease = { tags, params: IdParams };
  const recentlyNoted = new Set<string>();

  function noteFetch(agent: string): void {
    if (recentlyNoted.has(agent)) return;
    recentlyNoted.add(agent);
    setTimeout(() => recentlyNoted.delete(agent), FETCH_NOTE_INTERVAL_MS).unref();
    store.releases.noteFetch(agent).catch((error) => app.log.warn({ err: error }, "could not note a release fetch"));
  }

  const serving = { ...ofAgent, summary: "The active release, for the agent itself; honours If-None-Match" };
  app.get(
    "/v1/agents/:agent/release",
    { config: { access: "agent" }, schema: serving },
    async ({ caller, params, headers }, reply) => {
      const answer = await answerFor(store.releases, agentFor(caller, params.agent));
      noteFetch(params.agent);
      // The id is there because generations repeat when a store is restored from a backup.
      const etag = `"${answer.generation}-${answer.release?.id ?? "none"}"`;
      reply.header("etag", etag).header("cache-control", "private, no-cache");
      return headers["if-none-match"]?.includes(etag) ? reply.code(304).send() : answer;
    },
  );

  const proposing = {
    ...ofAgent,
    summary: "Propose a candidate, which changes nothing until it is approved",
    body: Proposal,
  };
  app.post(
    "/v1/agents/:agent/releases",
    { config: { access: "manage" }, schema: proposing },
    async ({ caller, params, body }, reply) =>
      reply.code(201).send(await propose(store, agentFor(caller, params.agent), body, caller.name)),
  );

  app.get(
    "/v1/agents",
    { config: read, schema: { tags, summary: "Agents with turns or releases" } },
    async ({ caller }) => ({
      items: (await knownAgents(store)).filter((agent) => maySee(caller.agent, agent)).map((agent) => ({ agent })),
    }),
  );

  app.get(
    "/v1/agents/:agent/status",
    { config: read, schema: { ...ofAgent, summary: "How an agent and its active release are doing" } },
    ({ caller, params }) => agentStatus(store, agentFor(caller, params.agent)),
  );

  app.get(
    "/v1/agents/:agent/releases",
    { config: read, schema: { ...ofAgent, summary: "Every release, newest first" } },
    async ({ caller, params }) => ({
      items: await listReleases(store, agentFor(caller, params.agent)),
    }),
  );

  app.get(
    "/v1/releases/:id",
    { config: read, schema: { ...ofRelease, summary: "One release" } },
    ({ caller, params }) => viewRelease(store, params.id, caller.agent),
  );

  app.post(
    "/v1/releases/:id/approve",
    { config: operator, schema: { ...ofRelease, summary: "Make a candidate the active release", body: Approval } },
    ({ caller, params, body }) => approve(store, params.id, body, operatorOf(caller)),
  );

  app.post(
    "/v1/releases/:id/reject",
    { config: operator, schema: { ...ofRelease, summary: "Reject a candidate", body: Rejection } },
    ({ caller, params, body }) => reject(store, params.id, body.reason, operatorOf(caller)),
  );

  app.post(
    "/v1/agents/:agent/rollback",
    { config: operator, schema: { ...ofAgent, summary: "Return to an earlier release, or to none", body: Rollback } },
    ({ caller, params, body }) => rollBack(store, params.agent, body, operatorOf(caller)),
  );
}
