import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import { isLoopbackName } from "../access/loopback.ts";
import { issueSetupToken } from "../access/operators.ts";
import type { Service } from "../server/service.ts";
import type { Store } from "../store/store.ts";
import { placeOf, withStore } from "./data.ts";
import { serveDemo } from "./demo.ts";
import { listen, type ServeOptions, withServeOptions } from "./listen.ts";
import { ownCommand } from "./own-command.ts";
import { stopSignal } from "./stop-signal.ts";

async function greeting(
  store: Store,
  options: ServeOptions,
  { url, grpcAddress }: Service,
  setupUrl: string | null,
): Promise<string> {
  const grpcOff = options.grpcPort ? `off: port ${options.grpcPort} is in use; choose another with --grpc-port` : "off";
  const lines = [
    `Spanwheel is listening on ${url}`,
    `  OTLP/HTTP  ${url}/v1/traces`,
    `  OTLP/gRPC  ${grpcAddress ?? grpcOff}`,
    `  Data       ${placeOf(options)}`,
  ];
  if ((options.requireKeys || !isLoopbackName(options.host)) && !(await store.keys.any())) {
    lines.push(`Every request needs a key. Make one with: ${ownCommand("key create --scope ingest,read")}`);
  }
  if (options.publicUrl && isLoopbackName(options.host) && !options.requireKeys) {
    lines.push("A proxy that sends no forwarding headers would look like a local caller. Add --require-keys.");
  }
  if (setupUrl) lines.push(`Make the first operator, who approves releases, with this one-time link:\n  ${setupUrl}`);
  if (!(await store.traces.lastArrival()))
    lines.push(`No spans yet. Record an agent with: ${ownCommand("connect openclaw")}`);
  return lines.join("\n");
}

/** Spans outlive a young collection and then die. Left alone, V8 would let them fill four times the live heap. */
const HEAP_FLAGS = ["--heap-growing-percent=60", "--no-allocation-site-pretenuring"];

async function serve(store: Store, options: ServeOptions): Promise<void> {
  HEAP_FLAGS.forEach(setFlagsFromString);
  const stopped = once(stopSignal(), "abort");
  const service = await listen(store, options);
  const token = await issueSetupToken(store.operators);
  // In the fragment, the token reaches no proxy's log.
  const setupUrl = token ? `${options.publicUrl ?? service.url}/setup#${token}` : null;
  console.log(
    options.json
      ? JSON.stringify({
          url: service.url,
          grpc_address: service.grpcAddress,
          data: placeOf(options),
          setup_url: setupUrl,
        })
      : await greeting(store, options, service, setupUrl),
  );
  await stopped;
  await service.close();
}

export function serveCommand(): Command {
  return withServeOptions(new Command("serve"))
    .description("run the service")
    .option("--require-keys", "ask for a key on loopback too")
    .option("--demo", "the same as the demo command")
    .action((options: ServeOptions, command: Command) =>
      options.demo ? serveDemo(options, command) : withStore(options, (store) => serve(store, options)),
    );
}
