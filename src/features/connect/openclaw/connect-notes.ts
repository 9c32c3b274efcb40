import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { SCOPES } from "../../../model/caller.ts";
import { tracesUrl } from "../../../model/recording/settings.ts";
import type { Connection } from "./connection.ts";
import { pluginNotes } from "./plugin-notes.ts";
import { PLUGINS, RECORDER } from "./plugins.ts";
import { EXPORTER, exporterSettings } from "./zero-code.ts";

const PROBE_MS = 3000;

/** Sends an export without spans, so that a wrong address or key shows now and not in the gateway's log. */
async function probe(url: string, key: unknown, hasSpool: boolean): Promise<string | undefined> {
  const response = await fetch(tracesUrl(url), {
    method: "POST",
    headers: { "content-type": "application/json", ...(typeof key === "string" && { authorization: `Bearer ${key}` }) },
    body: "{}",
    signal: AbortSignal.timeout(PROBE_MS),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (!response) return `Nothing answers at ${url} yet. Spans ${hasSpool ? "wait on disk" : "are lost"} until it does.`;
  if (response.status === 401 || response.status === 403)
    return `${url} wants another key. On its host run \`spanwheel key create --scope ingest\`, and pass that as --key.`;
  return response.ok ? undefined : `${url} answers HTTP ${response.status} to an export. Check --url.`;
}

/** One --key serves every plugin, so it needs the scopes of them all. */
function sharedKeyNote({ config, url, key }: Connection): string | false {
  const others = PLUGINS.filter((plugin) => plugin !== RECORDER && config.isOn(plugin.id));
  const dependsOnFlag = others.some(({ id }) => key !== undefined || config.settings(id).key === undefined);
  const scopes = SCOPES.filter((scope) => [RECORDER, ...others].some((plugin) => plugin.scope === scope));
  return (
    url !== undefined &&
    dependsOnFlag &&
    `Every plugin gets the same --key, so make it with: spanwheel key create --scope ${scopes.join(",")} --agent NAME`
  );
}

/** What the owner should know about a connection, besides what changed. */
export async function connectionNotes(connection: Connection, isDryRun: boolean): Promise<string[]> {
  const { home, config, choices, url, keys, zeroCode } = connection;
  const { id } = zeroCode ? EXPORTER : RECORDER;
  const { key } = zeroCode ? exporterSettings(home, config) : config.settings(id);
  const isLive = !isDryRun && url !== undefined;
  const isForeign = isLive && key !== undefined && connection.key === undefined && !(await keys.find(key));
  return [
    !choices.content && "Content is off: outcomes are recorded, but tasks and exports need --content.",
    url === undefined && `Spans stay on this machine. Read them with: ${ownCommand("report")}`,
    isForeign && `${id} keeps its key, which is not from ${keys.place}. Replace it with --key or --new-key.`,
    isLive && (await probe(url, key, !zeroCode)),
    config.includesPlugins && `If a file that ${config.path} includes has plugins.allow, add ${id} to it.`,
    zeroCode && `Unless OpenClaw has its exporter already, run: openclaw plugins install clawhub:@openclaw/${id}`,
    sharedKeyNote(connection),
    ...pluginNotes(connection),
  ].filter((note) => typeof note === "string");
}
