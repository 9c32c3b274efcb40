import { messageOf } from "../../../lib/text.ts";
import { type Declined, declined } from "../../../model/declined.ts";
import { type Endpoints, modelObstacle, offerEndpoints } from "../../../model/dsh/endpoints.ts";
import type { Agent, Host, Route } from "../../../model/dsh/host.ts";
import { changeTurns, promptObstacle, routeOf, type TurnChange } from "../../../model/dsh/turn-changes.ts";
import { ENDPOINT_PROVIDER, type ServedRelease } from "../../../model/release.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import type { Watcher } from "../../releases/watcher.ts";

const isSame = (one: Route, other?: Route): boolean => one.provider === other?.provider && one.model === other.model;

/** Gives each of the user's turns the release that the watcher has at its start. */
export function applyReleases(host: Host, watcher: Watcher, ended: AbortSignal): void {
  const scheduled = new WeakSet<Agent>();
  /** Where each agent's latest turn was sent for a release. */
  const sentTo = new WeakMap<Agent, Route | undefined>();
  let endpoints: Endpoints | undefined;

  // Only once all have started is it known whether the provider's name is free. To take it first would stop dsh.
  async function start(): Promise<void> {
    await host.get("loader").await();
    if (ended.aborted) return;
    if (!host.llm.listProviders().some(({ id }) => id === ENDPOINT_PROVIDER))
      endpoints = offerEndpoints(host, ENDPOINT_PROVIDER, watcher.settings);
    await watcher.start();
  }
  // dsh itself reports a plugin that failed to start.
  const started = start().catch(() => {});

  const isUsers = (agent: Agent): boolean =>
    agent.session.header.origin !== "subagent" &&
    !agent.session.id.startsWith(ROLLOUT_SESSION) &&
    !scheduled.has(agent);

  async function obstacleTo({ prompt, model }: ServedRelease, agent: Agent, own: Route): Promise<Declined | undefined> {
    if (model) {
      const allowed = [host.agentDefaultModel.currentSelection(), routeOf(model)];
      if (!allowed.some((route) => isSame(route, own)))
        return declined("other_model", `a session is on ${own.provider}/${own.model}, not on the default model`);
      if ("base_url" in model && !endpoints)
        return declined("provider_shadowed", `dsh has a provider of its own named ${ENDPOINT_PROVIDER}`);
    }
    return (model && (await modelObstacle(host, model))) ?? (prompt ? promptObstacle(host, agent) : undefined);
  }

  async function releaseFor(agent: Agent, own: Route): Promise<TurnChange | undefined> {
    const release = watcher.offer;
    if (!release || !isUsers(agent)) return undefined;
    const obstacle = await obstacleTo(release, agent, own);
    if (obstacle) return watcher.refuse(obstacle);
    const { model } = release;
    if (model && "base_url" in model) await endpoints?.add(model);
    return { release, route: model ? routeOf(model) : undefined };
  }

  // The message that opens a turn is the last that is claimed for its first step.
  host.on("agent/inbox/claimed", ({ agent, message }) => {
    if (message.source.plugin === "schedule") scheduled.add(agent);
    else scheduled.delete(agent);
  });
  changeTurns(host, async (agent, selected) => {
    await started;
    // A session stays on the model that it last called, so a release's would outlast a rollback.
    const isLeftOver = isSame(selected, sentTo.get(agent)) || (endpoints && selected.provider === ENDPOINT_PROVIDER);
    const restored = isLeftOver ? host.agentDefaultModel.currentSelection() : undefined;
    const change = await releaseFor(agent, restored ?? selected).catch((error) =>
      watcher.refuse(declined("host_error", messageOf(error))),
    );
    sentTo.set(agent, change?.route);
    return { release: change?.release, route: change?.route ?? restored };
  });
}
