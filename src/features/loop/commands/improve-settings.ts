import { Command } from "commander";
import { withStore } from "../../../app/cli/data.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { print } from "../../../lib/terminal/output.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { assignment, describeSettings } from "../../set-option.ts";
import { LoopSettings, MODEL_KEY_VARIABLE, readLoopSettings, saveLoopSettings } from "../cycles/settings.ts";

interface SettingsOptions extends DataOptions {
  model?: string;
  modelUrl?: string;
  judge?: string;
  judgeUrl?: string;
  set?: string[];
}

function changesOf({ model, modelUrl, judge, judgeUrl, set = [] }: SettingsOptions, current: LoopSettings): object {
  const reflecting = (model || modelUrl) && {
    name: model ?? current.model?.name,
    base_url: modelUrl ?? current.model?.base_url,
  };
  const judgeBase = judgeUrl ?? current.judge?.base_url ?? modelUrl ?? current.model?.base_url;
  const judging = (judge || judgeUrl) && { name: judge ?? current.judge?.name, base_url: judgeBase };
  return {
    ...(reflecting && { model: reflecting }),
    ...(judging && { judge: judging }),
    ...Object.fromEntries(set.map(assignment)),
  };
}

export function improveSettingsCommand(): Command {
  return withDataOptions(new Command("improve-settings"))
    .description("show or change how an agent's cycles run")
    .argument("<agent>")
    .option("--model <name>", "the model that reflects on runs and drafts tasks")
    .option("--model-url <url>", `its OpenAI-compatible endpoint; the key comes from ${MODEL_KEY_VARIABLE}`)
    .option("--judge <name>", "a model that scores runs")
    .option("--judge-url <url>", "its endpoint (default: that of --model)")
    .option("--set <name=json...>", "any setting, such as interval_minutes=1440 or judge=null")
    .action(async (typed: string, options: SettingsOptions) => {
      const agent = AgentName.parse(typed);
      const settings = await withStore(options, async (store) => {
        const current = await readLoopSettings(store.settings, agent);
        const changes = changesOf(options, current);
        if (Object.keys(changes).length === 0) return current;
        return saveLoopSettings(store.settings, agent, LoopSettings.parse({ ...current, ...changes }), localActor());
      });
      print(options, settings, describeSettings);
    });
}
