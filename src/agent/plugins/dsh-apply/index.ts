import { asObject } from "../../../lib/json.ts";
import { logLine } from "../../../model/declined.ts";
import { dshHome } from "../../../model/dsh/home.ts";
import { HOST_SERVICES, type Host } from "../../../model/dsh/host.ts";
import type { Fetch } from "../../releases/network.ts";
import { halvesLeftOut, ID, readSettings } from "../../releases/settings.ts";
import { Watcher } from "../../releases/watcher.ts";
import { applyReleases } from "./turns.ts";

export const name = ID;
export const inject = HOST_SERVICES;

export function apply(host: Host, config?: unknown): void {
  const settings = readSettings(asObject(config) ?? {}, dshHome());
  // dsh's own logger only fills a buffer, and standard output is the agent's answer.
  for (const warning of "reason" in settings ? [settings] : halvesLeftOut(settings)) console.warn(logLine(ID, warning));
  if ("reason" in settings) return;

  const ended = new AbortController();
  const warn = (line: string): void => void (ended.signal.aborted || console.warn(line));
  // A request that hangs would keep a one-shot dsh from exiting.
  const untilEnd: Fetch = (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.any([ended.signal, init?.signal ?? ended.signal]) });
  const watcher = new Watcher(settings, { info: warn, warn }, untilEnd);
  host.effect(() => () => {
    ended.abort();
    watcher.stop();
  });
  applyReleases(host, watcher, ended.signal);
}
