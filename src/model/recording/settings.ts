import { join, resolve } from "node:path";
import { parseKeyPairsIntoRecord } from "@opentelemetry/core";
import { asInteger, asObject, asText, type JsonObject } from "../../lib/json.ts";
import { routeUrl } from "../../lib/route-url.ts";
import { OTEL, SPANWHEEL } from "../attributes.ts";
import { AGENT_NAME_RULE, isAgentName } from "../names.ts";

export const DEFAULT_MAX_CONTENT_CHARS = 32_768;

export interface Settings {
  enabled: boolean;
  /** The full URL for traces. Without one, spans stay in the spool. */
  url?: string;
  headers: Record<string, string>;
  resource: Record<string, string>;
  content: boolean;
  maxContentChars: number;
  spoolDir: string;
  spoolMaxBytes: number;
}

export interface Host {
  /** Becomes `spanwheel.recorder`, and the service's name unless one is set. */
  name: string;
  /** The spool goes below this folder unless a setting moves it. */
  stateDir: string;
}

interface Kind<T> {
  expected: string;
  parse(value: unknown): T | undefined;
}

const FLAG: Kind<boolean> = {
  expected: "true or false",
  parse(value) {
    if (/^(true|1|on|yes)$/i.test(String(value))) return true;
    return /^(false|0|off|no)$/i.test(String(value)) ? false : undefined;
  },
};
const TEXT: Kind<string> = { expected: "text", parse: asText };
const NAME: Kind<string> = {
  expected: AGENT_NAME_RULE,
  parse: (value) => (typeof value === "string" && isAgentName(value) ? value : undefined),
};
const HTTP_URL: Kind<string> = {
  expected: "an http or https URL",
  parse: (value) => (/^https?:$/.test(URL.parse(String(value))?.protocol ?? "") ? String(value) : undefined),
};
const between = (least: number, most: number): Kind<number> => ({
  expected: `a whole number from ${least} to ${most}`,
  parse(value) {
    const number = asInteger(value);
    return number !== undefined && number >= least && number <= most ? number : undefined;
  },
});

export const tracesUrl = (endpoint: string): string => routeUrl(endpoint, "/v1/traces");

/** Each setting comes from the plugin's config, else the environment. `problems` names the values that were unusable. */
export function resolveSettings(
  config: JsonObject,
  env: NodeJS.ProcessEnv,
  host: Host,
): { settings: Settings; problems: string[] } {
  const problems: string[] = [];
  // An unusable value never falls through to the next source, which could send spans somewhere unintended.
  function read<T>(kind: Kind<T>, setting: string, ...variables: string[]): T | undefined {
    const sources = [[setting, config[setting]], ...variables.map((name) => [name, env[name]?.trim()])];
    const [source, value] = sources.find(([, given]) => given !== undefined && given !== null && given !== "") ?? [];
    const parsed = source === undefined ? undefined : kind.parse(value);
    if (source !== undefined && parsed === undefined)
      problems.push(`${source} is ignored: it must be ${kind.expected}`);
    return parsed;
  }

  const exactUrl = !config.endpoint && !env.SPANWHEEL_ENDPOINT && env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  const endpoint = read(
    HTTP_URL,
    "endpoint",
    "SPANWHEEL_ENDPOINT",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    "OTEL_EXPORTER_OTLP_ENDPOINT",
  );
  const key = read(TEXT, "key", "SPANWHEEL_KEY");
  const agent = read(NAME, "agent", "SPANWHEEL_AGENT");
  const environment = read(NAME, "environment", "SPANWHEEL_ENVIRONMENT");
  const inherited = parseKeyPairsIntoRecord(env.OTEL_RESOURCE_ATTRIBUTES);
  const headers = Object.entries(asObject(config.headers) ?? {}).map(([name, value]) => [name, String(value)]);
  const settings: Settings = {
    enabled: read(FLAG, "enabled", "SPANWHEEL_ENABLED") ?? FLAG.parse(env.OTEL_SDK_DISABLED) !== true,
    url: endpoint && (exactUrl ? endpoint : tracesUrl(endpoint)),
    headers: { ...Object.fromEntries(headers), ...(key && { Authorization: `Bearer ${key}` }) },
    resource: {
      ...inherited,
      [OTEL.serviceName]: read(TEXT, "serviceName", "OTEL_SERVICE_NAME") ?? inherited[OTEL.serviceName] ?? host.name,
      [SPANWHEEL.recorder]: host.name,
      ...(agent && { [SPANWHEEL.agent]: agent }),
      ...(environment && { [OTEL.environment]: environment }),
    },
    content: read(FLAG, "content", "SPANWHEEL_CONTENT") ?? false,
    maxContentChars:
      read(between(256, 1_000_000), "maxContentChars", "SPANWHEEL_MAX_CONTENT_CHARS") ?? DEFAULT_MAX_CONTENT_CHARS,
    spoolDir: resolve(host.stateDir, read(TEXT, "spoolDir", "SPANWHEEL_SPOOL_DIR") ?? join("spanwheel", "spool")),
    spoolMaxBytes: (read(between(1, 4096), "spoolMaxMb", "SPANWHEEL_SPOOL_MAX_MB") ?? 128) * 2 ** 20,
  };
  return { settings, problems };
}
