import { mkdir, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { playDemo } from "../../features/demo/index.ts";
import { stopSignal } from "../../lib/terminal/stop-signal.ts";
import type { Store } from "../store.ts";
import { cli } from "./connection.ts";
import { listen, type ServeOptions, withServeOptions } from "./listen.ts";

/** The demo's folder is always new, so it cannot mix with real data. `--data` only says where to make it. */
export async function serveDemo(options: ServeOptions, command: Command): Promise<void> {
  const signal = stopSignal();
  const parent = command.getOptionValueSource("data") === "cli" ? options.data : tmpdir();
  await mkdir(parent, { recursive: true });
  const { path: data, remove } = await mkdtempDisposable(join(parent, "spanwheel-demo-"));
  async function run(store: Store): Promise<void> {
    // A real recorder that finds the demo on the usual port must be refused, or its spans would be thrown away too.
    const { url, close } = await listen(store, { ...options, data, demo: true, requireKeys: true });
    await playDemo(store, { ...options, data, url }, signal).finally(close);
  }
  await cli.store({ data }, run, { creates: true }).finally(remove);
}

export const demoCommand = (): Command =>
  withServeOptions(new Command("demo"))
    .description("run the service with scripted agents, in a folder that is thrown away")
    .action(serveDemo);
