import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../lib/errors.ts";
import type { JsonObject } from "../../lib/json.ts";
import type { Scope } from "../../model/caller.ts";
import { PLUGIN_IDS } from "../../model/plugin-ids.ts";
import type { Home, HostId } from "./home.ts";

/** What the owner chose for this install. */
export interface Choices {
  agent: string;
  environment: string;
  content: boolean;
  /** Left out to keep what the memory plugin has. */
  singleUser?: boolean;
}

/** All that `connect` and `disconnect` need to know about one of our plugins. */
export interface Plugin {
  id: string;
  /** The flag of `connect` that asks for it. Without one, it is always installed. */
  flag?: { name: "apply" | "rollout" | "memory"; description: string };
  /** The scope of the key it gets. */
  scope: Scope;
  /** Its settings, besides `endpoint`, `key` and `agent`. */
  settings?(choices: Choices): JsonObject;
  /** Settings that only its flag sets, so that connecting again does not undo the owner's change. */
  consent?: JsonObject;
}

export const RECORDER: Plugin = {
  id: PLUGIN_IDS.recorder,
  scope: "ingest",
  settings: ({ environment, content }) => ({ environment, content }),
};

export const APPLY: Plugin = {
  id: PLUGIN_IDS.apply,
  flag: { name: "apply", description: "also install the plugin that applies approved releases" },
  scope: "agent",
};

export const ROLLOUT: Plugin = {
  id: PLUGIN_IDS.rollout,
  flag: { name: "rollout", description: "make this a training install, which runs tasks with its real tools" },
  scope: "worker",
  consent: { training: true },
};

export const MEMORY: Plugin = {
  id: "spanwheel-memory",
  flag: { name: "memory", description: "also install the plugin that recalls approved lessons and users' memories" },
  scope: "agent",
  settings: ({ singleUser }) => (singleUser === undefined ? {} : { singleUser }),
};

export const PLUGINS: Record<HostId, Plugin[]> = {
  openclaw: [RECORDER, APPLY, ROLLOUT, MEMORY],
  dsh: [RECORDER, APPLY, ROLLOUT],
};

function packageOf(host: HostId, plugin: Plugin): string {
  const job = plugin.id.replace("spanwheel-", "");
  if (host === "openclaw") return job;
  return plugin === RECORDER ? host : `${host}-${job}`;
}

/** This file lies three folders below the package's root, in src and in dist alike. */
export function builtFolder({ host }: Home, plugin: Plugin): string {
  const folder = join(import.meta.dirname, "../../../dist/plugins", packageOf(host, plugin));
  if (!existsSync(join(folder, "index.js"))) throw new Refusal("not_found", `${folder} is missing. Run: npm run build`);
  return folder;
}

export const installedFolder = (home: Home, { id }: Plugin): string => join(home.folder, "extensions", id);

export function isUpToDate(home: Home, plugin: Plugin): boolean {
  const [source, target] = [builtFolder(home, plugin), installedFolder(home, plugin)];
  return readdirSync(source).every(
    (name) =>
      existsSync(join(target, name)) && readFileSync(join(source, name)).equals(readFileSync(join(target, name))),
  );
}

export const uninstall = (home: Home, plugin: Plugin): void =>
  rmSync(installedFolder(home, plugin), { recursive: true, force: true });

/** A copy, so that the agent keeps running when Spanwheel is moved or rebuilt. */
export function install(home: Home, plugin: Plugin): void {
  uninstall(home, plugin);
  cpSync(builtFolder(home, plugin), installedFolder(home, plugin), { recursive: true });
}
