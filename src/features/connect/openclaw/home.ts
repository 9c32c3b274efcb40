import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../../../lib/errors.ts";
import { expandPath } from "../../../lib/files.ts";
import type { Home } from "../home.ts";

const CONFIG_FILE = "openclaw.json";

export const homeAt = (folder: string): Home => ({ host: "openclaw", folder, configPath: join(folder, CONFIG_FILE) });

/** People name the state folder, its config file, or the user folder above it. */
function namedHome(path: string): Home {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return { ...homeAt(dirname(path)), configPath: path };
  const home = [homeAt(path), homeAt(join(path, ".openclaw"))].find(({ configPath }) => existsSync(configPath));
  if (home) return home;
  throw new Refusal(
    "not_found",
    `${path} holds no ${CONFIG_FILE}. Set OpenClaw up first, or name its folder with --home.`,
  );
}

/** The homes that could be meant: the named one, else the one that OpenClaw's own variables select, else all profiles. */
export function findOpenClawHomes(named?: string): Home[] {
  if (named !== undefined) return [namedHome(expandPath(named))];
  const { OPENCLAW_HOME, OPENCLAW_STATE_DIR, OPENCLAW_CONFIG_PATH, OPENCLAW_PROFILE: profile } = process.env;
  const user = expandPath(OPENCLAW_HOME || homedir());
  const profileFolder = join(user, profile && profile !== "default" ? `.openclaw-${profile}` : ".openclaw");
  const selected = homeAt(OPENCLAW_STATE_DIR ? expandPath(OPENCLAW_STATE_DIR) : profileFolder);
  if (OPENCLAW_CONFIG_PATH) selected.configPath = expandPath(OPENCLAW_CONFIG_PATH);
  const isSelected = OPENCLAW_STATE_DIR || OPENCLAW_CONFIG_PATH || profile || !existsSync(user);
  const homes = isSelected
    ? [selected]
    : readdirSync(user)
        .filter((name) => /^\.openclaw(-|$)/.test(name))
        .map((name) => homeAt(join(user, name)));
  return homes.filter(({ configPath }) => existsSync(configPath));
}

/** A profile's name, or "main" as OpenClaw calls its default agent. */
export const defaultAgentName = ({ folder }: Home): string => /^\.openclaw-(.+)$/.exec(basename(folder))?.[1] ?? "main";
