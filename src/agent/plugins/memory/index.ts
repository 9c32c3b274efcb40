import { onlyDescribes } from "../../../model/openclaw/host.ts";
import type { MemoryApi } from "./host.ts";
import { offer } from "./offer.ts";
import { addLearnedContext } from "./prompt.ts";
import { ID, readSettings } from "./settings.ts";
import { warn } from "./shared.ts";
import { TOOLS } from "./tools.ts";

function register(api: MemoryApi): void {
  if (onlyDescribes(api)) return;
  const settings = readSettings(api.pluginConfig ?? {}, api.config);
  if ("reason" in settings) {
    warn(api.logger, settings);
    return;
  }
  api.on("before_prompt_build", (event, context) => addLearnedContext(settings, api.logger, event, context));
  for (const [name, tool] of Object.entries(TOOLS))
    api.registerTool((context) => offer(name, tool, settings, context), { name });
}

export default { id: ID, name: "Spanwheel memory", register };
