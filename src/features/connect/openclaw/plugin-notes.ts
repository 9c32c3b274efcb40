// What a connected plugin will and will not do. Otherwise only the gateway's log would say.
import { asArray, asObject, asText } from "../../../lib/json.ts";
import { targetAgent } from "../../../model/openclaw/target-agent.ts";
import { type Note, notesOn, runsTasks, trainingNotes } from "../connect-notes.ts";
import type { Connection } from "../connection.ts";
import { APPLY, MEMORY, type Plugin, ROLLOUT } from "../plugins.ts";
import type { HostConfig } from "./config.ts";

const SCOPES_BY_SENDER = new Set<unknown>(["per-channel-peer", "per-account-channel-peer"]);

function whoIsRemembered(config: HostConfig): string {
  if (config.settings(MEMORY.id).singleUser === true)
    return "Single user: everyone who can reach the agent, in groups too, shares one set of memories.";
  const { scope, dmScope } = config.section("session");
  if (SCOPES_BY_SENDER.has(dmScope) && scope !== "global")
    return "Each sender has memories of their own, in direct messages only.";
  return (
    "Lessons are on, but memories are not: senders share a session here, so each would see the others'. " +
    "If only you use this agent, connect with --single-user. Otherwise run: openclaw config set " +
    (scope === "global" ? "session.scope per-sender" : "session.dmScope per-channel-peer")
  );
}

function hidesTools(config: HostConfig): string | false {
  const { allow, profile, alsoAllow } = config.section("tools");
  const admits = (list: unknown): boolean =>
    asArray(list).some((name) => [MEMORY.id, "group:plugins", "*"].includes(String(name)));
  if (asArray(allow).length > 0) return !admits(allow) && "tools.allow";
  return profile === "minimal" && !admits(alsoAllow) && "tools.alsoAllow";
}

export function pluginNotes(connection: Connection<HostConfig>): Note[] {
  const { config, choices } = connection;
  /** Which of OpenClaw's agents the plugin acts for, or that it has none. */
  const onTarget = ({ id }: Plugin, idle: string, describe: (target: string) => string): string => {
    const hostAgent = asText(config.settings(id).hostAgent);
    const target = targetAgent({ agents: config.section("agents") }, { agent: choices.agent, hostAgent });
    if (typeof target === "string") return describe(target);
    return `${target.message}. ${idle} until plugins.entries.${id}.config.hostAgent names one.`;
  };
  const toolList = hidesTools(config);
  return [
    ...notesOn(connection, APPLY, "applies", [
      onTarget(APPLY, "Nothing is applied", (target) => `Approved releases go to OpenClaw's agent ${target}.`),
    ]),
    ...notesOn(connection, ROLLOUT, "runs", [
      ...trainingNotes(connection),
      onTarget(ROLLOUT, "Nothing runs", (target) => `OpenClaw's agent ${target} ${runsTasks(connection)}`),
    ]),
    ...notesOn(connection, MEMORY, "recalls", [
      onTarget(MEMORY, "Nothing is recalled", () => whoIsRemembered(config)),
      asObject(config.entry(MEMORY.id)?.hooks)?.allowPromptInjection === false &&
        `Nothing is recalled while plugins.entries.${MEMORY.id}.hooks.allowPromptInjection is false.`,
      toolList && `The agent gets the memory tools once ${toolList} lists ${MEMORY.id}.`,
      !choices.content && "Even with content off, each message goes to the service as the query of a recall.",
    ]),
  ];
}
