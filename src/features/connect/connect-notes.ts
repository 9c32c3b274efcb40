import { ownCommand } from "../../lib/terminal/own-command.ts";
import { SCOPES } from "../../model/caller.ts";
import { tracesUrl } from "../../model/recording/settings.ts";
import type { Connection, Delivery } from "./connection.ts";
import { PLUGINS, type Plugin, RECORDER } from "./plugins.ts";

export type Note = string | false | undefined;

export const PROBE_MS = 3000;

/** Sends an export without spans, so that a wrong address or key shows now and not in the host's log. */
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
export function sharedKeyNote({ home, config, url, key }: Connection): Note {
  const others = PLUGINS[home.host].filter((plugin) => plugin !== RECORDER && config.isOn(plugin.id));
  const dependsOnFlag = others.some(({ id }) => key !== undefined || config.settings(id).key === undefined);
  const scopes = SCOPES.filter((scope) => [RECORDER, ...others].some((plugin) => plugin.scope === scope));
  return (
    url !== undefined &&
    dependsOnFlag &&
    `Every plugin gets the same --key, so make it with: spanwheel key create --scope ${scopes.join(",")} --agent NAME`
  );
}

/** What the owner should know about how spans get from this plugin, with this key, to the service. */
export async function recordingNotes(connection: Delivery, id: string, key: unknown): Promise<Note[]> {
  const { choices, url, keys, dryRun } = connection;
  const isLive = !dryRun && url !== undefined;
  const isForeign = isLive && key !== undefined && connection.key === undefined && !(await keys.find(key));
  return [
    !choices.content && "Content is off: outcomes are recorded, but tasks and exports need --content.",
    url === undefined && `Spans stay on this machine. Read them with: ${ownCommand("report")}`,
    isForeign && `${id} keeps its key, which is not from ${keys.place}. Replace it with --key or --new-key.`,
    isLive && (await probe(url, key, id === RECORDER.id)),
  ];
}

/** The notes on a plugin that is on, unless it has no service. */
export function notesOn({ config, url }: Connection, { id }: Plugin, does: string, notes: Note[]): Note[] {
  if (!config.isOn(id)) return [];
  return url === undefined ? [`${id} ${does} nothing until you give it a service with --url.`] : notes;
}

export const trainingNotes = ({ choices }: Connection): Note[] => [
  "Rollouts run this install's real tools, unattended. Give it no account, file or channel that matters.",
  !choices.content &&
    "Without --content, judges and the reflecting model see which tool calls failed, but not their arguments or results.",
  choices.environment === "production" &&
    "This install is recorded as production. If it serves users, disconnect it; if not, pass --environment training.",
];

export const runsTasks = ({ choices }: Connection): string =>
  `runs the tasks of ${choices.agent}, which must be the production agent's name (--agent).`;
