import { isDeepStrictEqual } from "node:util";
import { type Declined, declined, logLine } from "../../../model/declined.ts";
import { keyFor, NO_KEY } from "../../../model/endpoints.ts";
import { endpointProvider } from "../../../model/openclaw/endpoints.ts";
import { onlyDescribes, type PluginApi } from "../../../model/openclaw/host.ts";
import type { Fetch } from "../../releases/network.ts";
import { halvesLeftOut, ID, readSettings, type Settings } from "../../releases/settings.ts";
import { Watcher } from "../../releases/watcher.ts";
import { addPrompt, chooseModel } from "./hooks.ts";
import { shared } from "./shared.ts";
import { fetch } from "./vendor.ts";

function warningsAbout({ config }: PluginApi, settings: Settings | Declined): Declined[] {
  if ("reason" in settings) return [settings];
  const grant = `plugins.entries.${ID}.hooks.allowConversationAccess`;
  const isGranted = config.plugins?.entries?.[ID]?.hooks?.allowConversationAccess === true;
  const missing = declined("conversation_access_missing", `applying nothing until ${grant} is true`);
  return [...(isGranted ? [] : [missing]), ...halvesLeftOut(settings)];
}

function register(api: PluginApi): void {
  if (onlyDescribes(api)) return;
  const settings = readSettings(api.pluginConfig ?? {}, api.runtime.state.resolveStateDir());
  const warnings = warningsAbout(api, settings).map((warning) => logLine(ID, warning));
  for (const warning of warnings) if (!shared.warnings.includes(warning)) api.logger.warn(warning);
  shared.warnings = warnings;

  if (!isDeepStrictEqual(shared.watcher?.settings, settings)) {
    shared.watcher?.stop();
    shared.watcher = undefined;
  }
  if ("reason" in settings || !(settings.applyPrompt || settings.applyModel)) return;
  shared.watcher ??= new Watcher(settings, api.logger, fetch as unknown as Fetch);
  const { watcher } = shared;
  // `openclaw agent --local` starts no service. There the first hook starts the watcher.
  api.registerService({ id: ID, start: () => void watcher.start(), stop: () => watcher.stop() });
  if (settings.applyPrompt) api.on("before_prompt_build", (event, context) => addPrompt(api, event, context));
  if (!settings.applyModel) return;
  api.on("before_model_resolve", (event, context) => chooseModel(api, event, context));
  // The host asks a provider for its key only once this variable is set. The agent's shell can read it.
  process.env.SPANWHEEL_APPLY_PLACEHOLDER_KEY = NO_KEY;
  api.registerProvider(
    endpointProvider(shared.endpoints, (baseUrl) => shared.watcher && keyFor(shared.watcher.settings, baseUrl)),
  );
}

export default { id: ID, name: "Spanwheel apply", register };
