// Zero-code mode: OpenClaw's own exporter, pointed at the service.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../lib/errors.ts";
import { writeAtomically } from "../../../lib/files.ts";
import { asObject, asText, type JsonObject } from "../../../lib/json.ts";
import type { Change } from "../changes.ts";
import { type Connection, type Plan, planKey } from "../connection.ts";
import type { Home } from "../home.ts";
import type { Keys } from "../plugin-keys.ts";
import type { HostConfig } from "./config.ts";

export const EXPORTER = { id: "diagnostics-otel", scope: "ingest" } as const;

/** What the config held before it was first connected. A field is absent where the config had none. */
interface Undo {
  version: 1;
  enabled?: unknown;
  otel?: unknown;
  entry?: JsonObject;
}

const undoFile = ({ folder }: Home): string => join(folder, "spanwheel-zero-code.json");
const otelOf = (config: HostConfig): JsonObject => asObject(config.diagnostics.otel) ?? {};

export const isZeroCode = (home: Home): boolean => existsSync(undoFile(home));

/** What `connect` wrote last time, under the names that the recorder's settings have. */
export function exporterSettings(home: Home, config: HostConfig): JsonObject {
  if (!isZeroCode(home)) return {};
  const { serviceName, captureContent, endpoint, headers } = otelOf(config);
  const key = asText(asObject(headers)?.authorization)?.replace(/^Bearer /, "");
  return { agent: serviceName, content: captureContent, endpoint, key };
}

function assertFree({ home, config, url }: Connection<HostConfig>): void {
  config.assertAdmits(EXPORTER.id);
  const otel = otelOf(config);
  if ("$include" in config.diagnostics || "$include" in otel) {
    throw new Refusal("conflict", `The diagnostics section of ${config.path} is in another file. Set it up there.`);
  }
  if (isZeroCode(home) || otel.enabled !== true || otel.endpoint === url) return;
  throw new Refusal(
    "conflict",
    `diagnostics.otel in ${config.path} already exports elsewhere, and connecting would end that. ` +
      "Send to both through a Collector, set diagnostics.otel.enabled to false, or connect without --zero-code.",
  );
}

/** The section is replaced whole: a sample rate left in it would drop turns, and a flush interval delay them. */
function setExport({ config, choices, url }: Connection<HostConfig>, key: unknown): void {
  const otel = {
    enabled: true,
    protocol: "http/protobuf",
    endpoint: url,
    serviceName: choices.agent,
    ...(key !== undefined && { headers: { authorization: `Bearer ${key}` } }),
    traces: true,
    metrics: false,
    logs: false,
    captureContent: choices.content,
  };
  config.diagnostics = { ...config.diagnostics, enabled: true, otel };
}

/** Puts the exporter's settings into `config`, in memory, and lists what else must happen. */
export async function planExporter(connection: Connection<HostConfig>): Promise<Plan> {
  const { home, config } = connection;
  assertFree(connection);
  const { enabled, otel } = config.diagnostics;
  const undo: Undo = { version: 1, enabled, otel, entry: config.entry(EXPORTER.id) };
  config.setEntry(EXPORTER.id, { ...undo.entry, enabled: true });
  const plan = await planKey(connection, EXPORTER, exporterSettings(home, config), (key) => setExport(connection, key));
  if (!isZeroCode(home)) {
    plan.beforeSaving.push({
      what: `keep the present diagnostics settings in ${undoFile(home)}`,
      make: () => writeAtomically(undoFile(home), JSON.stringify(undo)),
    });
  }
  return plan;
}

/** Puts back what `config` held, in memory. The plugin is OpenClaw's own, and stays installed. */
export async function planExporterRemoval(keys: Keys, home: Home, config: HostConfig): Promise<Change[]> {
  if (!isZeroCode(home)) return [];
  const { enabled, otel, entry }: Undo = JSON.parse(readFileSync(undoFile(home), "utf8"));
  const key = await keys.find(exporterSettings(home, config).key);
  if (entry) config.setEntry(EXPORTER.id, entry);
  else config.removePlugin(EXPORTER.id);
  const restored = Object.entries({ ...config.diagnostics, enabled, otel });
  config.diagnostics = Object.fromEntries(restored.filter(([, value]) => value !== undefined));

  return [{ what: `remove ${undoFile(home)}`, make: () => rmSync(undoFile(home)) }, ...keys.revocation(key, EXPORTER)];
}
