// What `serve` and `demo` share: the service's flags, and its life in this process.
import { type Command, Option } from "commander";
import { type DataOptions, withDataOptions } from "../../features/command-options.ts";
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

export const withServeOptions = (command: Command): Command =>
  withDataOptions(command)
    .addOption(new Option("--host <address>", "address to listen on").env("SPANWHEEL_HOST").default("127.0.0.1"))
    .addOption(
      new Option("--port <number>", "HTTP port; 0 picks a free one")
        .env("SPANWHEEL_PORT")
        .default(4318)
        .argParser(integerBetween(0, 65535)),
    )
    .addOption(
      new Option("--grpc-port <number>", "OTLP/gRPC port; 0 switches it off")
        .env("SPANWHEEL_GRPC_PORT")
        .default(4317)
        .argParser(integerBetween(0, 65535)),
    )
    .addOption(
      new Option(
        "--public-url <url>",
        "the address that browsers use, behind a TLS proxy; every request then needs a key",
      )
        .env("SPANWHEEL_PUBLIC_URL")
        .argParser(origin),
    )
    .addOption(
      new Option("--jaeger-url <url>", "link each turn to its trace in Jaeger")
        .env("SPANWHEEL_JAEGER_URL")
        .argParser(baseUrl),
    )
    .addOption(
      new Option("--grafana-url <url>", "link each turn to its trace in Grafana")
        .env("SPANWHEEL_GRAFANA_URL")
        .argParser(baseUrl),
    )
    .option("--max-request-bytes <size>", "largest export, once inflated (default: 64MiB)", byteSize)
    .addOption(
      new Option("--log-level <level>", "how much to log")
        .choices(["debug", "info", "warn", "error", "silent"])
        .default("warn"),
    );
