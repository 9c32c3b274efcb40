// Where each coding agent keeps its settings, and which of them make it export.
import { homedir } from "node:os";
import { join } from "node:path";
import { asObject, type JsonObject } from "../../../lib/json.ts";

/** Where to send, and what. */
export interface Export {
  url: string;
  key: string | undefined;
  content: boolean;
}

/** By section and name. A value replaces the present one whole, and `undefined` takes it out. */
export type Edits = Record<string, JsonObject>;

export interface CodingAgent {
  title: string;
  /** Its own variable for another home, if that is set, and else the usual folder. */
  folder(env: NodeJS.ProcessEnv): string;
  /** The first that exists is edited, or else the last is made. */
  files: string[];
  /** Its values of `service.name`. */
  services: string[];
  /** Its own switches leave some content in what it sends. */
  leaksContent: boolean;
  edits(wanted: Export, present: JsonObject): Edits;
  /** Where these settings make it export. */
  destinations(present: JsonObject): unknown[];
  /** Variables that name an endpoint and win over its settings. */
  overrides: string[];
  /** What it takes from its environment alone. */
  variables?(wanted: Export): Record<string, string | undefined>;
}

const ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT";
const SIGNAL_ENDPOINTS = ["OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"];

const headers = (key: string | undefined): JsonObject | undefined =>
  key === undefined ? undefined : { Authorization: `Bearer ${key}` };
const headerList = (key: string | undefined): string | undefined => key && `Authorization=Bearer ${key}`;

const CLAUDE_CONTENT = ["USER_PROMPTS", "ASSISTANT_RESPONSES", "SYSTEM_PROMPTS", "TOOL_DETAILS", "TOOL_CONTENT"];

/** The file's variables win over the shell's. */
const claudeVariables = ({ env }: JsonObject): JsonObject => ({ ...process.env, ...asObject(env) });

/** Headers for all signals would win over our key. They are meant for another backend, so only metrics keep them. */
function withoutSharedHeaders(present: JsonObject): JsonObject {
  const { OTEL_EXPORTER_OTLP_HEADERS: shared, OTEL_EXPORTER_OTLP_METRICS_HEADERS: own } = claudeVariables(present);
  return shared ? { OTEL_EXPORTER_OTLP_HEADERS: "", OTEL_EXPORTER_OTLP_METRICS_HEADERS: own ?? shared } : {};
}

const claudeCode: CodingAgent = {
  title: "Claude Code",
  folder: (env) => env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"),
  files: ["settings.json"],
  services: ["claude-code"],
  leaksContent: false,
  edits({ url, key, content }, present) {
    // Each signal has its own variables, so that metrics keep their way and never get our key.
    const signals = ["LOGS", "TRACES"].flatMap((signal) => [
      [`OTEL_${signal}_EXPORTER`, "otlp"],
      [`OTEL_EXPORTER_OTLP_${signal}_PROTOCOL`, "http/json"],
      [`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`, `${url}/v1/${signal.toLowerCase()}`],
      [`OTEL_EXPORTER_OTLP_${signal}_HEADERS`, headerList(key)],
    ]);
    const switches = CLAUDE_CONTENT.map((kind) => [`OTEL_LOG_${kind}`, content ? "1" : "0"]);
    return {
      env: {
        CLAUDE_CODE_ENABLE_TELEMETRY: "1",
        CLAUDE_CODE_ENHANCED_TELEMETRY_BETA: "1",
        ...Object.fromEntries([...signals, ...switches]),
        ...withoutSharedHeaders(present),
        OTEL_LOG_TOOL_NAMES: "1",
        ...(!content && { OTEL_LOG_RAW_API_BODIES: "0" }),
      },
    };
  },
  destinations(present) {
    const env = claudeVariables(present);
    if (!/^(1|true|yes|on)$/i.test(String(env.CLAUDE_CODE_ENABLE_TELEMETRY))) return [];
    return ["LOGS", "TRACES"]
      .filter((signal) => String(env[`OTEL_${signal}_EXPORTER`]).includes("otlp"))
      .map((signal) => env[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`] ?? env[ENDPOINT] ?? "its default endpoint");
  },
  overrides: [],
};

const codex: CodingAgent = {
  title: "Codex",
  folder: (env) => env.CODEX_HOME || join(homedir(), ".codex"),
  files: ["config.toml"],
  services: ["codex_exec", "codex_cli_rs", "codex-app-server"],
  leaksContent: true,
  edits: ({ url, key, content }, present) => ({
    otel: {
      exporter: {
        "otlp-http": { endpoint: `${url}/v1/logs`, protocol: "binary", ...(key && { headers: headers(key) }) },
      },
      // Its spans tell of its own insides, at half a megabyte a turn.
      trace_exporter: asObject(present.otel)?.trace_exporter ?? "none",
      log_user_prompt: content,
      log_agent_responses: content,
    },
  }),
  destinations: ({ otel }) =>
    Object.values(asObject(asObject(otel)?.exporter) ?? {}).map((way) => asObject(way)?.endpoint),
  overrides: [],
};

/** Qwen Code is a fork of Gemini CLI, and has kept these settings. A file to write to would win over the endpoint. */
const telemetryTo = ({ url, content }: Export): JsonObject => ({
  enabled: true,
  target: "local",
  otlpEndpoint: url,
  otlpProtocol: "http",
  outfile: undefined,
  logPrompts: content,
});

function telemetryDestinations({ telemetry }: JsonObject): unknown[] {
  const { enabled, target, outfile, otlpEndpoint, otlpLogsEndpoint, otlpTracesEndpoint } = asObject(telemetry) ?? {};
  const main = outfile || otlpEndpoint || (target === "gcp" ? "Google Cloud" : "its default endpoint");
  return enabled ? [main, otlpLogsEndpoint, otlpTracesEndpoint] : [];
}

const geminiCli: CodingAgent = {
  title: "Gemini CLI",
  folder: (env) => join(env.GEMINI_CLI_HOME || homedir(), ".gemini"),
  files: ["settings.json"],
  services: ["gemini-cli"],
  leaksContent: true,
  edits: (wanted) => ({ telemetry: { ...telemetryTo(wanted), otlpHeaders: headers(wanted.key), traces: false } }),
  destinations: telemetryDestinations,
  overrides: ["GEMINI_TELEMETRY_OTLP_ENDPOINT", "GEMINI_TELEMETRY_OUTFILE", ENDPOINT],
};

const qwenCode: CodingAgent = {
  title: "Qwen Code",
  folder: (env) => env.QWEN_HOME || join(homedir(), ".qwen"),
  files: ["settings.json"],
  services: ["qwen-code"],
  leaksContent: true,
  edits: (wanted) => ({
    telemetry: {
      ...telemetryTo(wanted),
      otlpLogsEndpoint: undefined,
      otlpTracesEndpoint: undefined,
      includeSensitiveSpanAttributes: wanted.content,
    },
    // It has no setting for headers.
    env: {
      OTEL_EXPORTER_OTLP_LOGS_HEADERS: headerList(wanted.key),
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: headerList(wanted.key),
    },
  }),
  destinations: telemetryDestinations,
  overrides: [
    ...["", "LOGS_", "TRACES_"].map((signal) => `QWEN_TELEMETRY_OTLP_${signal}ENDPOINT`),
    "QWEN_TELEMETRY_OUTFILE",
    ENDPOINT,
    ...SIGNAL_ENDPOINTS,
  ],
};

const openCode: CodingAgent = {
  title: "OpenCode",
  folder: (env) => env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
  files: ["opencode.jsonc", "opencode.json"],
  services: ["opencode"],
  leaksContent: true,
  edits: () => ({ experimental: { openTelemetry: true } }),
  destinations: () => [process.env[ENDPOINT]],
  overrides: [],
  variables: ({ url, key }) => ({
    [ENDPOINT]: url,
    OTEL_EXPORTER_OTLP_HEADERS: headerList(key),
    // `opencode run` exits without sending the spans that still wait, which by default are five seconds' worth.
    OTEL_BSP_SCHEDULE_DELAY: "1",
  }),
};

/** By the name that `connect` takes, which is also the agent's usual name in Spanwheel. */
export const CODING_AGENTS = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": geminiCli,
  "qwen-code": qwenCode,
  opencode: openCode,
};
export type CodingAgentId = keyof typeof CODING_AGENTS;

export const CODING_AGENT_IDS = Object.keys(CODING_AGENTS) as CodingAgentId[];
export const isCodingAgent = (name: string | undefined): name is CodingAgentId =>
  name !== undefined && Object.hasOwn(CODING_AGENTS, name);
