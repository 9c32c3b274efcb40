import { asArray, asObject } from "../../../lib/json.ts";
import type { HostConfig } from "./config.ts";
import type { Connection } from "./connection.ts";
import { MEMORY } from "./plugins.ts";

const SCOPES_BY_SENDER = new Set<unknown>(["per-channel-peer", "per-account-channel-peer"]);

function whoIsRemembered(config: HostConfig): string {
  if (config.settings(MEMORY.id).singleUser === true)
    return "Single user: everyone who can reach the agent, in groups too, shares one set of memories.";
  if (SCOPES_BY_SENDER.has(config.session.dmScope) && config.session.scope !== "global")
    return "Each sender has memories of their own, in direct messages only.";
  return (
    "Lessons are on, but memories are not: senders share a session here, so each would see the others'. " +
    "If only you use this agent, connect with --single-user. Otherwise run: openclaw config set " +
    (config.session.scope === "global" ? "session.scope per-sender" : "session.dmScope per-channel-peer")
  );
}

function hidesTools({ tools: { allow, profile, alsoAllow } }: HostConfig): string | false {
  const admits = (list: unknown): boolean =>
    asArray(list).some((name) => [MEMORY.id, "group:plugins", "*"].includes(String(name)));
  if (asArray(allow).length > 0) return !admits(allow) && "tools.allow";
  return profile === "minimal" && !admits(alsoAllow) && "tools.alsoAllow";
}

/** What a connected memory plugin will and will not do. Otherwise only the gateway's log would say. */
export function memoryNotes({ config, choices, url }: Connection): string[] {
  if (!config.isOn(MEMORY.id)) return [];
  if (url === undefined) return [`${MEMORY.id} recalls nothing until you give it a service with --url.`];
  const target = config.targetOf(MEMORY.id, choices.agent);
  const [path, toolList] = [`plugins.entries.${MEMORY.id}`, hidesTools(config)];
  return [
    typeof target === "string"
      ? whoIsRemembered(config)
      : `${target.message}. Nothing is recalled until ${path}.config.hostAgent names one.`,
    asObject(config.entry(MEMORY.id)?.hooks)?.allowPromptInjection === false &&
      `Nothing is recalled while ${path}.hooks.allowPromptInjection is false.`,
    toolList && `The agent gets the memory tools once ${toolList} lists ${MEMORY.id}.`,
    !choices.content && "Even with content off, each message goes to the service as the query of a recall.",
  ].filter((note) => note !== false);
}
