import type { ApiKey } from "../../api/access.ts";
import { Refusal } from "../../lib/errors.ts";
import type { JsonObject } from "../../lib/json.ts";
import { projectInKey, splitProjectUrl } from "../../model/projects.ts";
import { isLoopbackName } from "../access/index.ts";
import type { Change } from "./changes.ts";
import { HOST_NAMES, type Home, type PluginConfig } from "./home.ts";
import type { KeyHolder, Keys } from "./plugin-keys.ts";
import {
  APPLY,
  builtFolder,
  type Choices,
  install,
  installedFolder,
  isUpToDate,
  PLUGINS,
  type Plugin,
  ROLLOUT,
} from "./plugins.ts";

/** How an agent's turns are to reach the service. */
export interface Delivery {
  keys: Keys;
  choices: Choices;
  /** The service's address. Without one, nothing leaves the machine. */
  url?: string;
  key?: string;
  /** Signed in to that service, so `keys` are its own wherever it runs. */
  operator?: string;
  newKey?: boolean;
  dryRun?: boolean;
}

export interface Connection<Config extends PluginConfig = PluginConfig> extends Delivery {
  home: Home;
  config: Config;
}

/** Old keys go last, so that a failure on the way leaves the agent with one that works. */
export interface Plan {
  beforeSaving: Change[];
  afterSaving: Change[];
}

const NEW_KEY = Symbol("a key that is yet to be made");

function chooseKey(connection: Delivery, present: JsonObject, known: ApiKey | undefined): unknown {
  const { url, key, newKey, operator, choices } = connection;
  if (url === undefined || key !== undefined) return key;
  const canMake = operator !== undefined || isLoopbackName(new URL(url).hostname);
  if (newKey && !canMake)
    throw new Refusal(
      "invalid",
      `${url} is on another host. Make the key there and pass --key, or sign in with --operator.`,
    );
  const { project } = splitProjectUrl(url);
  // A project that was deleted or restored knows none of its former keys.
  const isStale = known
    ? known.revoked_at !== null || (known.agent ?? choices.agent) !== choices.agent
    : canMake && project !== undefined && project === projectInKey(present.key);
  // A key is never sent to an address other than the one that it was given for.
  if (present.endpoint === url && present.key !== undefined && !isStale && !newKey) return present.key;
  return canMake ? NEW_KEY : undefined;
}

/** Keeps, makes or replaces the key in the `present` settings. `setKey` writes it into the config. */
export async function planKey(
  connection: Delivery,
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
  config.assertMayInstall?.(builtFolder(home, plugin));
  return [{ what: `install ${installedFolder(home, plugin)}`, make: () => install(home, plugin) }];
}

/**
 * Puts the plugin's entry into `config`, in memory, and lists what else must happen. Settings that the owner added stay.
 * Unless `switchOn`, so does a plugin that the owner switched off.
 */
async function planPlugin(connection: Connection, plugin: Plugin, switchOn: boolean): Promise<Plan> {
  const { config, choices, url } = connection;
  if (switchOn) config.assertAdmits(plugin.id);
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
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    config.setPlugin(plugin.id, Object.fromEntries(given), switchOn);
  };
  const { beforeSaving, afterSaving } = await planKey(connection, plugin, present, setEntry);
  return { beforeSaving: [...installation(connection, plugin), ...beforeSaving], afterSaving };
}

/** An install either takes releases or runs tasks. */
function refuseMixedInstall({ home, config }: Connection, asked: Plugin[]): void {
  const pair = [APPLY, ROLLOUT];
  if (!pair.some((one) => asked.includes(one)) || !pair.every((one) => asked.includes(one) || config.isOn(one.id)))
    return;
  throw new Refusal(
    "conflict",
    `${APPLY.id} is for production and ${ROLLOUT.id} for training, so ${config.path} cannot have both. ` +
      `Give each its own ${HOST_NAMES[home.host]} home, with --home.`,
  );
}

export type PluginFlags = Partial<Record<NonNullable<Plugin["flag"]>["name"], boolean>>;

/** By plugin id. Those connected earlier follow a new name, address or version. */
export async function planPlugins(connection: Connection, flags: PluginFlags): Promise<Map<string, Plan>> {
  const offered = PLUGINS[connection.home.host];
  const asked = offered.filter(({ flag }) => !flag || flags[flag.name]);
  refuseMixedInstall(connection, asked);
  const plans = new Map<string, Plan>();
  for (const plugin of offered) {
    if (asked.includes(plugin) || connection.config.has(plugin.id))
      plans.set(plugin.id, await planPlugin(connection, plugin, asked.includes(plugin)));
  }
  return plans;
}
