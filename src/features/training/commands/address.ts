// Where a model is served and kept, for both commands.
import { once } from "node:events";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { setting } from "../../command-options.ts";

export const LOOPBACK = "127.0.0.1";
const FIRST_PORT = 8181;
const PORTS_TRIED = 100;

export interface ServingOptions {
  models: string;
  host?: string;
  port?: number;
}

export const withServingOptions = (command: Command): Command =>
  command
    .addOption(
      setting("--models <dir>", "the folder for weights")
        .default(join(homedir(), ".spanwheel-models"), "~/.spanwheel-models")
        .argParser((folder) => resolve(folder)),
    )
    .option("--host <address>", "where the model's server listens, asking for no key (default: 127.0.0.1)")
    .option(
      "--port <port>",
      `its port (default: the release's, or the first free one from ${FIRST_PORT})`,
      integerBetween(1, 65_535),
    );

export const portOf = (url: string): number | undefined => Number(new URL(url).port) || undefined;

/** `taken` are those of models that may be served again, such as the one that a rollback returns to. */
export async function freePort(host: string, taken: (number | undefined)[] = []): Promise<number> {
  for (let port = FIRST_PORT; ; port++) {
    if (taken.includes(port)) continue;
    const probe = createServer().listen(port, host);
    try {
      await once(probe, "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE" || port > FIRST_PORT + PORTS_TRIED) throw error;
    }
  }
}
