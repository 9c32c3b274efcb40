import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { Option } from "commander";
import { Refusal } from "../../../lib/errors.ts";

const CONFIG_FILE = "openclaw.json";

/** One OpenClaw install's state folder, and the config file that goes with it. */
export interface Home {
  folder: string;
  configPath: string;
}

const expand = (path: string): string => resolve(path.replace(/^~(?=$|[/\\])/, homedir()));
export const homeAt = (folder: string): Home => ({ folder, configPath: join(folder, CONFIG_FILE) });

/** People name the state folder, its config file, or the user folder above it. */
function namedHome(path: string): Home {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return { folder: dirname(path), configPath: path };
  const home = [homeAt(path), homeAt(join(path, ".openclaw"))].find(({ configPath }) => existsSync(configPath));
  if (home) return home;
  throw new Refusal(
    "not_found",
    `${path} holds no ${CONFIG_FILE}. Set OpenClaw up first, or name its folder with --home.`,
  );
}

/** The homes that could be meant: the named one, else the one that OpenClaw's own variables select, else all profiles. */
export function findHomes(named?: string): Home[] {
  if (named !== undefined) return [namedHome(expand(named))];
  const { OPENCLAW_HOME, OPENCLAW_STATE_DIR, OPENCLAW_CONFIG_PATH, OPENCLAW_PROFILE: profile } = process.env;
  const user = expand(OPENCLAW_HOME || homedir());
  const profileFolder = join(user, profile && profile !== "default" ? `.openclaw-${profile}` : ".openclaw");
  const selected = homeAt(OPENCLAW_STATE_DIR ? expand(OPENCLAW_STATE_DIR) : profileFolder);
  if (OPENCLAW_CONFIG_PATH) selected.configPath = expand(OPENCLAW_CONFIG_PATH);
  const isSelected = OPENCLAW_STATE_DIR || OPENCLAW_CONFIG_PATH || profile || !existsSync(user);
  const homes = isSelected
    ? [selected]
    : readdirSync(user)
        .filter((name) => /^\.openclaw(-|$)/.test(name))
        .map((name) => homeAt(join(user, name)));
  return homes.filter(({ configPath }) => existsSync(configPath));
}

export function theOnlyHome(homes: Home[]): Home {
  const [home, ...others] = homes;
  if (!home)
    throw new Refusal(
      "not_found",
      `There is no OpenClaw home with an ${CONFIG_FILE}. Set OpenClaw up first, or name its folder with --home.`,
    );
  if (others.length === 0) return home;
  const list = homes.map(({ folder }) => `\n  ${folder}`).join("");
  throw new Refusal("conflict", `There are several OpenClaw homes. Choose one with --home:${list}`);
}

/** Where our plugins keep their data unless a setting moves it. */
export const dataFolder = ({ folder }: Home): string => join(folder, "spanwheel");

/** A profile's name, or "main" as OpenClaw calls its default agent. */
export const defaultAgentName = ({ folder }: Home): string => /^\.openclaw-(.+)$/.exec(basename(folder))?.[1] ?? "main";

export const homeOption = (): Option =>
  new Option(
    "--home <dir>",
    "OpenClaw's folder (default: the one that its variables select, or the only one there is)",
  );
