// What `serve` and `demo` share: the service's flags, and its life in this process.
import { type Command, Option } from "commander";
import { MAX_PROJECTS } from "../../api/projects.ts";
import { type DataOptions, setting, withStoreOptions } from "../../features/command-options.ts";
import { baseUrl, byteSize, integerBetween, origin } from "../../lib/terminal/arguments.ts";
import type { Service, ServiceOptions } from "../service.ts";
import type { Store } from "../store.ts";

export interface ServeOptions extends DataOptions, ServiceOptions {
  logLevel: string;
}

export async function listen(store: Store, options: ServeOptions): Promise<Service> {
  // Loaded here, so that other commands do not pay for the server's start-up.
  const [{ pino }, { startService }] = await Promise.all([import("pino"), import("../service.ts")]);
  const log = pino(
    { level: options.logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime },
    process.stderr,
  );
  return startService(store, options, log).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`port ${options.port} is in use; choose another with --port`) : error;
  });
}

const port = integerBetween(0, 65535);
const BEHIND_PROXY = "the address that browsers use, behind a TLS proxy; every request then needs a key";

export const withServeOptions = (command: Command): Command =>
  withStoreOptions(command)
    .addOption(setting("--host <address>", "address to listen on").default("127.0.0.1"))
    .addOption(setting("--port <number>", "HTTP port; 0 picks a free one").default(4318).argParser(port))
    .addOption(setting("--grpc-port <number>", "OTLP/gRPC port; 0 switches it off").default(4317).argParser(port))
    .addOption(setting("--public-url <url>", BEHIND_PROXY).argParser(origin))
    .addOption(setting("--jaeger-url <url>", "link each turn to its trace in Jaeger").argParser(baseUrl))
    .addOption(setting("--grafana-url <url>", "link each turn to its trace in Grafana").argParser(baseUrl))
    .option("--max-request-bytes <size>", "largest export, once inflated (default: 64MiB)", byteSize)
    .addOption(
      setting(
        "--max-open-projects <count>",
        "how many projects may be open at once, besides default (default: 32)",
      ).argParser(integerBetween(1, MAX_PROJECTS)),
    )
    .addOption(
      new Option("--log-level <level>", "how much to log")
        .choices(["debug", "info", "warn", "error", "silent"])
        .default("warn"),
    );
