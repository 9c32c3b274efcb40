import { chownSync, existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { Option } from "commander";
import { Refusal } from "../../lib/errors.ts";
import { writeAtomically } from "../../lib/files.ts";
import type { JsonObject } from "../../lib/json.ts";
import type { Change } from "./changes.ts";

export const HOST_NAMES = { openclaw: "OpenClaw", dsh: "DeepSeek Harness" } as const;
export type HostId = keyof typeof HOST_NAMES;

/** One install's state folder, and the config file that goes with it. */
export interface Home {
  host: HostId;
  folder: string;
  configPath: string;
}

/** Our plugins' part of a host's config file. Edits stay in memory until they are saved. */
export interface PluginConfig {
  readonly path: string;
  has(id: string): boolean;
  isOn(id: string): boolean;
  settings(id: string): JsonObject;
  /** Refuses where the host would not load the plugin. */
  assertAdmits(id: string): void;
  /** Refuses where the owner's rules forbid a copy of this package. */
  assertMayInstall?(builtFolder: string): void;
  setPlugin(id: string, settings: JsonObject, switchOn: boolean): void;
  removePlugin(id: string): void;
  /** The change that saves the edits, if there are any. It refuses now, before anything else is touched. */
  pendingSave(): Change[];
}

/** A look that cannot fail on syntax, so another install's broken file is no concern of ours. */
export const mentions = ({ configPath }: Home, id: string): boolean =>
  existsSync(configPath) && readFileSync(configPath, "utf8").includes(id);

/** A running host watches the file, and must never read half of it. Its owner stays, and its `allowed` permissions. */
export function rewriteConfig(configPath: string, text: string, allowed = 0o7777): void {
  const path = realpathSync(configPath);
  const { mode, uid, gid } = statSync(path);
  writeAtomically(path, text, mode & allowed);
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
}

/** Where our plugins keep their data unless a setting moves it. */
export const dataFolder = ({ folder }: Home): string => join(folder, "spanwheel");

const NO_HOME: Record<HostId, string> = {
  openclaw: "There is no OpenClaw home with an openclaw.json. Set OpenClaw up first, or name its folder with --home.",
  dsh: "There is no DeepSeek Harness home. Run dsh once, or name its folder with --home.",
};

export function theOnlyHome(host: HostId, homes: Home[]): Home {
  const [home, ...others] = homes;
  if (!home) throw new Refusal("not_found", NO_HOME[host]);
  if (others.length === 0) return home;
  const list = homes.map(({ folder }) => `\n  ${folder}`).join("");
  throw new Refusal("conflict", `There are several ${HOST_NAMES[host]} homes. Choose one with --home:${list}`);
}

const HOME_HELP = {
  openclaw: "OpenClaw's folder (default: the one that its variables select, or the only one there is)",
  dsh: "dsh's folder (default: $DSH_HOME, or ~/.dsh)",
  either: "OpenClaw's or dsh's folder (default: the one that its variables select, or the only one there is)",
};

export const homeOption = (host?: HostId): Option => new Option("--home <dir>", HOME_HELP[host ?? "either"]);
