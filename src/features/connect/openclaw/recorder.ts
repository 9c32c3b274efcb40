import { existsSync } from "node:fs";
import { styleText } from "node:util";
import { asObject } from "../../../lib/json.ts";
import { oneLine } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { SPANWHEEL } from "../../../model/attributes.ts";
import { resolveSettings, type Settings } from "../../../model/recording/settings.ts";
import { type Health, readHealth } from "../../../model/spool/health.ts";
import { HostConfig } from "./config.ts";
import { dataFolder, findHomes, type Home, theOnlyHome } from "./home.ts";
import { RECORDER } from "./plugins.ts";
import { isZeroCode } from "./zero-code.ts";

export interface RecorderStatus extends Health {
  home: string;
  agent: string | null;
  enabled: boolean;
  endpoint: string | null;
  content: boolean;
  conversation_access: boolean;
}

/** The recorder's settings as its config gives them. The gateway's environment is not ours to see, so it plays no part. */
export function recorderSettings(home: Home): Settings {
  const isConnected = existsSync(home.configPath) && HostConfig.mentions(home, RECORDER.id);
  const configured = isConnected ? new HostConfig(home).settings(RECORDER.id) : {};
  return resolveSettings(configured, {}, { name: "openclaw", stateDir: home.folder }).settings;
}

/** The named home, else the only one that has our plugin or its data. */
export function connectedHome(named?: string): Home {
  const homes = findHomes(named);
  const connected = homes.filter(
    (home) => HostConfig.mentions(home, RECORDER.id) || isZeroCode(home) || existsSync(dataFolder(home)),
  );
  return theOnlyHome(connected.length > 0 ? connected : homes);
}

/** The recorder's health in the named home, or in every home that has it. */
export function recorderStatuses(named?: string): RecorderStatus[] {
  return findHomes(named).flatMap((home) => {
    if (!HostConfig.mentions(home, RECORDER.id)) return [];
    const config = new HostConfig(home);
    const entry = config.entry(RECORDER.id);
    if (!entry) return [];
    const settings = recorderSettings(home);
    return {
      home: home.folder,
      agent: settings.resource[SPANWHEEL.agent] ?? null,
      enabled: config.isOn(RECORDER.id) && settings.enabled,
      endpoint: settings.url ?? null,
      content: settings.content,
      conversation_access: asObject(entry.hooks)?.allowConversationAccess === true,
      ...readHealth(settings.spoolDir),
    };
  });
}

export function describeRecorder(status: RecorderStatus): string {
  const { last_hook, last_export_at, last_error, spool, dropped_spans } = status;
  const warn = (text: string): string => styleText("yellow", oneLine(text));
  const isCurrent = last_error && last_error.at >= (last_export_at ?? "");
  return [
    `Recorder in ${oneLine(status.home)}: ${status.enabled ? "on" : "off"}, content ${status.content ? "on" : "off"}`,
    `  last hook    ${last_hook ? oneLine(`${last_hook.at} (${last_hook.name})`) : "none yet: restart OpenClaw's gateway and run a turn"}`,
    `  last export  ${last_export_at ?? (status.endpoint ? "none yet" : "none: no endpoint is set")}`,
    `  spool        ${spool.spans} spans in ${Math.ceil(spool.bytes / 1024)} KiB, ${dropped_spans} dropped`,
    isCurrent && `  last error   ${warn(`${last_error.at} ${last_error.message}`)}`,
    !status.conversation_access && `  ${warn(`It lacks conversation access. Run: ${ownCommand("connect openclaw")}`)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
