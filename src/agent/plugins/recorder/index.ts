import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../../lib/text.ts";
import { onlyDescribes } from "../../../model/openclaw/host.ts";
import { type HookHandler, observe } from "../../../model/openclaw/observe.ts";
import { resolveSettings } from "../../../model/recording/settings.ts";
import type { PluginApi } from "./host.ts";
import type { Runs } from "./runs.ts";
import { configure, shared } from "./shared.ts";

const ID = "spanwheel-recorder";
const MISSING_GRANT =
  "without conversation access, turns lack their prompt hash, tool catalogue, input and answer. To grant it, run: " +
  `openclaw config set plugins.entries.${ID}.hooks.allowConversationAccess true`;

const warnOfFault = (hook: string) => (error: unknown) =>
  shared()?.recorder.warn(hook, `could not record ${hook}: ${messageOf(error)}`);

function subscribe(api: PluginApi, hooks: (keyof Runs["hooks"])[]): void {
  for (const hook of hooks) {
    // Looked up on every call, since a reload replaces the shared state while older copies still get hooks.
    const handle: HookHandler = (event, context) => {
      shared()?.recorder.sawHook(hook);
      shared()?.runs.hooks[hook](event, context);
    };
    const observer = observe(handle, warnOfFault(hook));
    if (hook !== "agent_end") api.on(hook, observer);
    else {
      api.on(hook, (event, context) => {
        observer(event, context);
        // The host waits for this hook before a one-shot process exits. A gateway never waits for us.
        return shared()?.inGateway ? undefined : shared()?.recorder.flush();
      });
    }
  }
  api.agent?.events?.registerAgentEventSubscription?.({
    id: ID,
    streams: ["lifecycle"],
    handle: observe((event) => shared()?.runs.onLifecycle(event), warnOfFault("lifecycle")),
  });
}

function followProcess(api: PluginApi): void {
  api.registerService?.({
    id: ID,
    start() {
      const state = shared();
      if (state) state.inGateway = true;
      state?.recorder.deliver();
    },
    async stop() {
      const state = shared();
      state?.runs.reportAll();
      await state?.recorder.flush();
      state?.recorder.pause();
    },
  });
  // A gateway also disposes of idle copies while it runs, so nothing is closed here.
  api.lifecycle?.onDispose?.(async () => (shared()?.inGateway ? undefined : shared()?.recorder.flush()));
}

function register(api: PluginApi): void {
  if (onlyDescribes(api)) return;
  const stateDir =
    api.runtime?.state?.resolveStateDir?.() ?? process.env.OPENCLAW_STATE_DIR ?? join(homedir(), ".openclaw");
  const { settings, problems } = resolveSettings(api.pluginConfig ?? {}, process.env, { name: "openclaw", stateDir });
  const isNew = configure(settings, api.logger);
  const state = shared();
  if (!state) return;

  if (api.config?.plugins?.entries?.[ID]?.hooks?.allowConversationAccess !== true) problems.push(MISSING_GRANT);
  if (isNew) for (const problem of problems) api.logger.warn(`spanwheel: ${problem}`);
  subscribe(api, Object.keys(state.runs.hooks) as (keyof Runs["hooks"])[]);
  followProcess(api);
}

export default { id: ID, name: "Spanwheel recorder", register };
