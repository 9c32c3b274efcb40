import { Command } from "commander";
import type { Client } from "../../../api/client.ts";
import { AGENT_KEY_VARIABLE, type LoopSettings, MODEL_KEY_VARIABLE } from "../../../api/loop-settings.ts";
import { print } from "../../../lib/terminal/output.ts";
import { AgentName } from "../../../model/fields.ts";
import { type ApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { assignment, describeSettings } from "../../set-option.ts";

interface SettingsOptions extends ApiOptions {
  agentModel?: string;
  agentModelUrl?: string;
  model?: string;
  modelUrl?: string;
  judge?: string;
  judgeUrl?: string;
  set?: string[];
}

function changesOf(options: SettingsOptions, current: LoopSettings): object {
  const { agentModel, agentModelUrl, model, modelUrl, judge, judgeUrl, set = [] } = options;
  const own = {
    ...current.agent_model,
    name: agentModel ?? current.agent_model?.name,
    base_url: agentModelUrl ?? current.agent_model?.base_url,
  };
  const reflecting = (model || modelUrl) && {
    name: model ?? current.model?.name,
    base_url: modelUrl ?? current.model?.base_url ?? own.base_url,
  };
  const judgeBase = judgeUrl ?? current.judge?.base_url ?? modelUrl ?? current.model?.base_url ?? own.base_url;
  const judging = (judge || judgeUrl) && { name: judge ?? current.judge?.name, base_url: judgeBase };
  return {
    ...((agentModel || agentModelUrl) && { agent_model: own }),
    ...(reflecting && { model: reflecting }),
    ...(judging && { judge: judging }),
    ...Object.fromEntries(set.map(assignment)),
  };
}

async function showOrChange(api: Client, agent: string, options: SettingsOptions): Promise<LoopSettings> {
  const params = { agent };
  const current = await api.call("GET /v1/agents/:agent/loop-settings", { params });
  const changes = changesOf(options, current);
  if (Object.keys(changes).length === 0) return current;
  return api.call("PUT /v1/agents/:agent/loop-settings", { params, body: { ...current, ...changes } });
}

export function improveSettingsCommand(cli: Cli): Command {
  return withOperatorOptions(new Command("improve-settings"))
    .description("show or change how an agent's cycles run; with --url, a change needs an operator")
    .argument("<agent>")
    .option("--agent-model <name>", "the agent's own model, on which the service replays it")
    .option("--agent-model-url <url>", `its OpenAI-compatible endpoint; the key comes from ${AGENT_KEY_VARIABLE}`)
    .option("--model <name>", "the model that reflects on runs and drafts tasks (default: the agent's)")
    .option("--model-url <url>", `its OpenAI-compatible endpoint; the key comes from ${MODEL_KEY_VARIABLE}`)
    .option("--judge <name>", "a model that scores runs")
    .option("--judge-url <url>", "its endpoint (default: that of --model)")
    .option("--set <name=json...>", "any setting, such as interval_minutes=1440 or judge=null")
    .action(async (typed: string, options: SettingsOptions) => {
      const use = (api: Client): Promise<LoopSettings> => showOrChange(api, AgentName.parse(typed), options);
      const { url, agentModel, agentModelUrl, model, modelUrl, judge, judgeUrl, set } = options;
      // No key may change them, as they say where transcripts go and what counts as a pass.
      const needsOperator = url && [agentModel, agentModelUrl, model, modelUrl, judge, judgeUrl, set].some(Boolean);
      const settings = await (needsOperator ? cli.asOperator(options, use) : cli.api(options, use, { creates: true }));
      print(options, settings, describeSettings);
    });
}
