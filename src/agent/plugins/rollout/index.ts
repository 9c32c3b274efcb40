import { keyFor, NO_KEY } from "../../../model/endpoints.ts";
import { endpointProvider } from "../../../model/openclaw/endpoints.ts";
import { onlyDescribes } from "../../../model/openclaw/host.ts";
import { ID } from "../../rollouts/settings.ts";
import { startWorker } from "../../rollouts/worker.ts";
import { hooksOf } from "./hooks.ts";
import type { RolloutApi } from "./host.ts";
import { runnerOn } from "./runner.ts";
import { readHostSettings } from "./settings.ts";
import { shared } from "./shared.ts";

function register(api: RolloutApi): void {
  if (onlyDescribes(api)) return;
  const settings = readHostSettings(api.pluginConfig ?? {}, api.config, api.runtime.state.resolveStateDir());
  const refusal = "reason" in settings ? `${ID}: running nothing: ${settings.message} [${settings.reason}]` : undefined;
  if (refusal && refusal !== shared.lastRefusal) api.logger.warn(refusal);
  shared.lastRefusal = refusal;
  if ("reason" in settings) return;

  for (const [name, hook] of Object.entries(hooksOf(api))) api.on(name, hook);
  // The host asks a provider for its key only once this variable is set. The agent's shell can read it.
  process.env.SPANWHEEL_ROLLOUT_PLACEHOLDER_KEY = NO_KEY;
  api.registerProvider(endpointProvider(shared.endpoints, (baseUrl) => keyFor(settings, baseUrl)));
  let stopWorker: (() => Promise<void>) | undefined;
  api.registerService({
    id: ID,
    start() {
      stopWorker = startWorker(runnerOn(api, settings), settings);
    },
    stop: () => stopWorker?.(),
  });
}

export default { id: ID, name: "Spanwheel rollout", register };
