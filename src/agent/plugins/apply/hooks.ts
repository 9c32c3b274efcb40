import { declined } from "../../../model/declined.ts";
import type { HookContext, HookEvent, HostConfig, PluginApi } from "../../../model/openclaw/host.ts";
import { targetAgent } from "../../../model/openclaw/target-agent.ts";
import { hasSubagentModel, hostObstacle, promptChange, runsOn } from "../../../model/openclaw/turn-changes.ts";
import { foreignTurn } from "../../../model/openclaw/turn-scope.ts";
import { ENDPOINT_PROVIDER, providerOf, type ServedRelease } from "../../../model/release.ts";
import { ID } from "../../releases/settings.ts";
import { shared } from "./shared.ts";

const REMEMBERED_TURNS = 10_000;

/** The release that a new turn gets. */
function choose(api: PluginApi, event: HookEvent, context: HookContext): ServedRelease | undefined {
  const { watcher } = shared;
  const release = watcher?.offer;
  if (!release) return undefined;
  const config = api.runtime.config.current();
  const target = targetAgent(config, watcher.settings);
  if (typeof target !== "string") return watcher.refuse(target);
  const kind = foreignTurn(target, event.prompt, context);
  if (kind) return watcher.say(declined(`turn_${kind}`, "leaving a turn that is not the agent's own user's"), "info");
  const obstacle = hostObstacle(config, ID, release);
  return obstacle ? watcher.refuse(obstacle) : release;
}

async function releaseOfTurn(
  api: PluginApi,
  event: HookEvent,
  context: HookContext,
): Promise<ServedRelease | undefined> {
  await shared.watcher?.start();
  const { turns } = shared;
  if (!turns.has(context.runId)) turns.set(context.runId, choose(api, event, context));
  if (turns.size > REMEMBERED_TURNS) turns.delete(turns.keys().next().value);
  return turns.get(context.runId);
}

/** The host hands a turn's model down to the sub-agents that it starts, unless they have one in its config. */
function hasInheritedModel({ agents }: HostConfig, context: HookContext): boolean {
  if (context.modelProviderId === ENDPOINT_PROVIDER) return true;
  const { agentId = "", sessionKey } = context;
  const { usable, settings } = shared.watcher ?? {};
  if (!usable?.model || !settings || targetAgent({ agents }, settings) !== agentId) return false;
  if (!sessionKey?.includes(":subagent:") || hasSubagentModel({ agents }, agentId)) return false;
  return runsOn(context, providerOf(usable.model), usable.model.name);
}

export async function chooseModel(api: PluginApi, event: HookEvent, context: HookContext): Promise<object | undefined> {
  const model = (await releaseOfTurn(api, event, context))?.model;
  const cfg = api.runtime.config.current();
  const isInherited = hasInheritedModel(cfg, context);
  if (!model && !isInherited) return undefined;
  const primary = api.runtime.modelConfig.resolveDefaultModelForAgent({ cfg, agentId: context.agentId });
  if (!model) return { providerOverride: primary.provider, modelOverride: primary.model };
  // The host asks again for each fallback model. Sending those to the release's model too would leave none.
  if (!isInherited && !runsOn(context, primary.provider, primary.model)) return undefined;
  if ("base_url" in model) shared.endpoints.set(model.name, model);
  return { providerOverride: providerOf(model), modelOverride: model.name };
}

export async function addPrompt(api: PluginApi, event: HookEvent, context: HookContext): Promise<object | undefined> {
  const release = await releaseOfTurn(api, event, context);
  if (!release?.prompt) return undefined;
  const { digest, prompt, model } = release;
  if (model && !runsOn(context, providerOf(model), model.name)) {
    const other = `${context.modelProviderId}/${context.modelId}`;
    return shared.watcher?.refuse(declined("other_model", `a turn runs on ${other}, not on the release's model`));
  }
  return promptChange(digest, prompt);
}
