import type { ApiKey } from "../../../api/access.ts";
import { Refusal } from "../../../lib/errors.ts";
import { asObject, type JsonObject } from "../../../lib/json.ts";
import { isLoopbackName } from "../../access/index.ts";
import type { Change } from "./changes.ts";
import type { HostConfig } from "./config.ts";
import type { Home } from "./home.ts";
import type { KeyHolder, Keys } from "./plugin-keys.ts";
import { builtFolder, type Choices, install, installedFolder, isUpToDate, type Plugin } from "./plugins.ts";

export interface Connection {
  keys: Keys;
  home: Home;
  config: HostConfig;
  choices: Choices;
  /** The service's address. Without one, nothing leaves the machine. */
  url?: string;
  key?: string;
  /** Signed in to that service, so `keys` are its own wherever it runs. */
  operator?: string;
  newKey?: boolean;
  zeroCode?: boolean;
}

/** Old keys go last, so that a failure on the way leaves the agent with one that works. */
export interface Plan {
  beforeSaving: Change[];
  afterSaving: Change[];
}

const NEW_KEY = Symbol("a key that is yet to be made");

function chooseKey(connection: Connection, present: JsonObject, known: ApiKey | undefined): unknown {
  const { url, key, newKey, operator, choices } = connection;
  if (url === undefined || key !== undefined) return key;
  const canMake = operator !== undefined || isLoopbackName(new URL(url).hostname);
  if (newKey && !canMake)
    throw new Refusal(
      "invalid",
      `${url} is on another host. Make the key there and pass --key, or sign in with --operator.`,
    );
  const isStale = known && (known.revoked_at !== null || (known.agent ?? choices.agent) !== choices.agent);
  // A key is never sent to an address other than the one that it was given for.
  if (present.endpoint === url && present.key !== undefined && !isStale && !newKey) return present.key;
  return canMake ? NEW_KEY : undefined;
}

/** Keeps, makes or replaces the key in the `present` settings. `setKey` writes it into the config. */
export async function planKey(
  connection: Connection,
  plugin: KeyHolder,
  present: JsonObject,
  setKey: (secret: unknown) => void,
): Promise<Plan> {
  const [{ keys }, { agent }] = [connection, connection.choices];
  const known = await keys.find(present.key);
  const key = chooseKey(connection, present, known);
  setKey(key === NEW_KEY ? NEW_KEY.description : key);

  const plan: Plan = { beforeSaving: [], afterSaving: [] };
  if (key === NEW_KEY) {
    plan.beforeSaving.push({
      what: `make a key for ${plugin.id} in ${keys.place} (scope ${plugin.scope}, agent ${agent})`,
      make: async () => setKey(await keys.make(plugin, agent)),
    });
  }
  if (key !== present.key) plan.afterSaving.push(...keys.revocation(known, plugin));
  return plan;
}

function installation({ home, config }: Connection, plugin: Plugin): Change[] {
  if (isUpToDate(home, plugin)) return [];
  if (config.hasInstallPolicy) {
    throw new Refusal(
      "forbidden",
      `${config.path} has an install policy, which a copy would get around. Run this, then connect again:\n` +
        `  openclaw plugins install ${JSON.stringify(builtFolder(plugin))} --force --accept-capabilities`,
    );
  }
  return [{ what: `install ${installedFolder(home, plugin)}`, make: () => install(home, plugin) }];
}

/**
 * Puts the plugin's entry into `config`, in memory, and lists what else must happen. Settings that the owner added stay.
 * Unless `switchOn`, so does a plugin that the owner switched off.
 */
export async function planPlugin(connection: Connection, plugin: Plugin, switchOn: boolean): Promise<Plan> {
  const { config, choices, url } = connection;
  if (switchOn) config.assertAdmits(plugin.id);
  const entry = config.entry(plugin.id) ?? {};
  const present = config.settings(plugin.id);

  const setEntry = (secret: unknown): void => {
    const settings = {
      ...present,
      endpoint: url,
      key: secret,
      agent: choices.agent,
      ...plugin.settings?.(choices),
      ...(switchOn && plugin.consent),
    };
    config.setEntry(plugin.id, {
      ...entry,
      ...(switchOn && { enabled: true }),
      hooks: { ...asObject(entry.hooks), allowConversationAccess: true },
      config: Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    });
  };
  const { beforeSaving, afterSaving } = await planKey(connection, plugin, present, setEntry);
  return { beforeSaving: [...installation(connection, plugin), ...beforeSaving], afterSaving };
}
