import { asObject } from "../../../lib/json.ts";
import { logLine } from "../../../model/declined.ts";
import { dshHome } from "../../../model/dsh/home.ts";
import { HOST_SERVICES } from "../../../model/dsh/host.ts";
import { ID, readSettings } from "../../rollouts/settings.ts";
import { startWorker } from "../../rollouts/worker.ts";
import type { RolloutHost } from "./host.ts";
import { isOn, runnerOn } from "./runner.ts";

export const name = ID;
export const inject = [...HOST_SERVICES, "agents", "sessions", "tools"];

export function apply(host: RolloutHost, config?: unknown): void {
  const settings = readSettings(asObject(config) ?? {}, dshHome());
  if ("reason" in settings) {
    console.warn(logLine(ID, { ...settings, message: `running nothing: ${settings.message}` }));
    return;
  }
  const runner = runnerOn(host, settings);
  host.effect(() => {
    let isDisposed = false;
    let stopWorker: (() => Promise<void>) | undefined;
    const start = (): void => {
      // A dsh that exits after one task of its own would use up the attempts of those that it claimed.
      if (!isDisposed && !isOn(host, "headless-runner")) stopWorker = startWorker(runner, settings);
    };
    // A task needs every tool. dsh itself reports a plugin that failed to start.
    void host
      .get("loader")
      .await()
      .then(start, () => {});
    return () => {
      isDisposed = true;
      return stopWorker?.();
    };
  });
}
