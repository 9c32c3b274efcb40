import { hash } from "node:crypto";
import { devNull, homedir } from "node:os";
import { join, resolve } from "node:path";
import { ifPossible } from "../../lib/files.ts";
import { OTEL, SPANWHEEL } from "../../model/attributes.ts";
import { projectInKey } from "../../model/projects.ts";
import { resolveSettings, type Settings } from "../../model/recording/settings.ts";
import { now } from "../../model/recording/steps.ts";
import type { SpanwheelOptions } from "./types.ts";

const RECORDER = "sdk";
const DEFAULT_ENDPOINT = "http://127.0.0.1:4318";
const REPEAT_WARNING_MS = 10 * 60_000;

export interface Config {
  /** Whatever calls the service takes its address from `url` and its key from `headers`. */
  settings: Settings;
  clock(): number;
  /** Says it unless it was said lately. */
  warn(message: string): void;
}

function createWarn(onWarning = (message: string): void => console.warn(`spanwheel: ${message}`)): Config["warn"] {
  const said = new Set<string>();
  return (message) => {
    if (said.has(message)) return;
    said.add(message);
    setTimeout(() => said.delete(message), REPEAT_WARNING_MS).unref();
    try {
      onWarning(message);
    } catch {
      // A logger's fault must not reach the agent.
    }
  };
}

/** A folder for each agent and destination, so that no process sends another's spans to its own endpoint. */
function defaultSpoolDir({ url, resource, headers }: Settings, env: NodeJS.ProcessEnv): string {
  const agent = resource[SPANWHEEL.agent];
  // A named agent keeps its spool when its key is replaced. An unnamed one may be known by its key alone.
  const owner = [url, resource[OTEL.environment], agent ?? [resource[OTEL.serviceName], headers]];
  const project = Object.values(headers).map(projectInKey).find(Boolean);
  if (project) owner.push(project);
  const label = (agent ?? "agent").replace(/[^\w-]/g, "_").slice(0, 40);
  // A container's user may have no home, which is one more case of no writable disk.
  const state = env.XDG_STATE_HOME || join(ifPossible(homedir) || devNull, ".local", "state");
  return resolve(state, "spanwheel", "spool", `${label}-${hash("sha256", JSON.stringify(owner)).slice(0, 12)}`);
}

export function resolveOptions(options: SpanwheelOptions, env: NodeJS.ProcessEnv): Config {
  // As the last source, the default never stands in for an address that was mistyped.
  const withDefault = { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: env.OTEL_EXPORTER_OTLP_ENDPOINT || DEFAULT_ENDPOINT };
  const { settings, problems } = resolveSettings({ ...options }, withDefault, { name: RECORDER, stateDir: "" });
  const { resource } = settings;
  if (resource[OTEL.serviceName] === RECORDER) resource[OTEL.serviceName] = resource[SPANWHEEL.agent] ?? "agent";
  if (!options.spoolDir && !env.SPANWHEEL_SPOOL_DIR?.trim()) settings.spoolDir = defaultSpoolDir(settings, env);
  const warn = createWarn(options.onWarning);
  problems.forEach(warn);
  return { settings, clock: options.clock ?? now, warn };
}

/** For what only asks the service. Problems go unsaid: most concern recording, and the others show at the first call. */
export const resolveQuietly = (options: SpanwheelOptions): Config => ({
  ...resolveOptions({ ...options, onWarning: () => {} }, process.env),
  warn: createWarn(options.onWarning),
});
