import type { Connection } from "./connection.ts";
import { APPLY } from "./plugins.ts";

/** What would keep a connected apply plugin from applying anything. Otherwise only the gateway's log would say. */
export function applyNotes({ config, choices, url }: Connection): string[] {
  if (!config.isOn(APPLY.id)) return [];
  if (url === undefined) return [`${APPLY.id} applies nothing until you give it a service with --url.`];
  const target = config.targetOf(APPLY.id, choices.agent);
  return [
    typeof target === "string"
      ? `Approved releases go to OpenClaw's agent ${target}.`
      : `${target.message}. Nothing is applied until plugins.entries.${APPLY.id}.config.hostAgent names one.`,
  ];
}
