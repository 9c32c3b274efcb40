import { styleText } from "node:util";
import { asObject } from "../../lib/json.ts";
import { oneLine } from "../../lib/terminal/output.ts";
import { ownCommand } from "../../lib/terminal/own-command.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { resolveSettings, type Settings } from "../../model/recording/settings.ts";
import { type Health, readHealth } from "../../model/spool/health.ts";
import { type Home, type HostId, mentions } from "./home.ts";
import { findHomes, openConfig } from "./hosts.ts";
import { HostConfig } from "./openclaw/config.ts";
import { RECORDER } from "./plugins.ts";

export interface RecorderStatus extends Health {
  host: HostId;
  home: string;
  agent: string | null;
  enabled: boolean;
  endpoint: string | null;
  content: boolean;
  conversation_access: boolean;
}

/** The recorder's settings as its config gives them. The host's environment is not ours to see, so it plays no part. */
export function recorderSettings(home: Home): Settings {
  const configured = mentions(home, RECORDER.id) ? openConfig(home).settings(RECORDER.id) : {};
  return resolveSettings(configured, {}, { name: home.host, stateDir: home.folder }).settings;
}

/** The recorder's health in the named home, or in every home that has it. */
export function recorderStatuses(named?: string): RecorderStatus[] {
  return findHomes(named).flatMap((home) => {
    if (!mentions(home, RECORDER.id)) return [];
    const config = openConfig(home);
    if (!config.has(RECORDER.id)) return [];
    const settings = recorderSettings(home);
    return {
      host: home.host,
      home: home.folder,
      agent: settings.resource[SPANWHEEL.agent] ?? null,
      enabled: config.isOn(RECORDER.id) && settings.enabled,
      endpoint: settings.url ?? null,
      content: settings.content,
      conversation_access:
        !(config instanceof HostConfig) || asObject(config.entry(RECORDER.id)?.hooks)?.allowConversationAccess === true,
      ...readHealth(settings.spoolDir),
    };
  });
}

export function describeRecorder(status: RecorderStatus): string {
  const { last_hook, last_export_at, last_error, spool, dropped_spans } = status;
  const warn = (text: string): string => styleText("yellow", oneLine(text));
  const restarted = status.host === "dsh" ? "dsh" : "OpenClaw's gateway";
  const isCurrent = last_error && last_error.at >= (last_export_at ?? "");
  return [
    `Recorder in ${oneLine(status.home)}: ${status.enabled ? "on" : "off"}, content ${status.content ? "on" : "off"}`,
    `  last hook    ${last_hook ? oneLine(`${last_hook.at} (${last_hook.name})`) : `none yet: restart ${restarted} and run a turn`}`,
    `  last export  ${last_export_at ?? (status.endpoint ? "none yet" : "none: no endpoint is set")}`,
    `  spool        ${spool.spans} spans in ${Math.ceil(spool.bytes / 1024)} KiB, ${dropped_spans} dropped`,
    isCurrent && `  last error   ${warn(`${last_error.at} ${last_error.message}`)}`,
    !status.conversation_access && `  ${warn(`It lacks conversation access. Run: ${ownCommand("connect openclaw")}`)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
