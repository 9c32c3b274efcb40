import { asText } from "../../domain/json.ts";
import { targetAgent } from "../../domain/openclaw/target-agent.ts";
import type { Connection } from "./connection.ts";
import { APPLY } from "./plugins.ts";

/** What would keep a connected apply plugin from applying anything. Otherwise only the gateway's log would say. */
export function applyNotes({ config, choices, url, key: givenKey }: Connection): string[] {
  if (!config.entry(APPLY.id)) return [];
  if (url === undefined) return [`${APPLY.id} applies nothing until you give it a service with --url.`];
  const { key, hostAgent } = config.settings(APPLY.id);
  const target = targetAgent({ agents: config.agents }, { agent: choices.agent, hostAgent: asText(hostAgent) });
  return [
    (key === undefined || givenKey !== undefined) &&
      "Both plugins get the same --key, so make it with: spanwheel key create --scope ingest,agent --agent NAME",
    typeof target === "string"
      ? `Approved releases go to OpenClaw's agent ${target}.`
      : `${target.message}. Nothing is applied until plugins.entries.${APPLY.id}.config.hostAgent names one.`,
  ].filter((note) => note !== false);
}
