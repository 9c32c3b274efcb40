// What differs between hosts, for the commands that serve them all.
import { existsSync } from "node:fs";
import { DshConfig } from "./dsh/config.ts";
import { findDshHomes } from "./dsh/home.ts";
import { dataFolder, type Home, type HostId, mentions, type PluginConfig, theOnlyHome } from "./home.ts";
import { HostConfig } from "./openclaw/config.ts";
import { findOpenClawHomes } from "./openclaw/home.ts";
import { isZeroCode } from "./openclaw/zero-code.ts";
import { RECORDER } from "./plugins.ts";

export const RESTART: Record<HostId, string> = {
  openclaw: "If OpenClaw's gateway is running: openclaw gateway restart",
  dsh: "If dsh is running, restart it.",
};

export const openConfig = (home: Home): PluginConfig =>
  home.host === "dsh" ? new DshConfig(home) : new HostConfig(home);

/** The named home, or those of every host. */
export function findHomes(named?: string): Home[] {
  const ofDsh = findDshHomes(named);
  return named !== undefined && ofDsh.length > 0 ? ofDsh : [...findOpenClawHomes(named), ...ofDsh];
}

export const isConnected = (home: Home): boolean => mentions(home, RECORDER.id) || isZeroCode(home);
const isKnown = (home: Home): boolean => isConnected(home) || existsSync(dataFolder(home));

/** The named home, else the only one that has our plugin or its data. Between two hosts, OpenClaw goes first. */
export function connectedHome(named?: string, asked?: HostId): Home {
  const all = asked === "dsh" ? findDshHomes(named) : findHomes(named);
  const host = asked ?? (all.find(isConnected) ?? all.find(isKnown) ?? all[0])?.host ?? "openclaw";
  const homes = all.filter((home) => home.host === host);
  return theOnlyHome(host, homes.some(isKnown) ? homes.filter(isKnown) : homes);
}
