import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import { type OidcOptions, singleSignOnOf, trustsLoopback, withOidcOptions } from "../../features/access/index.ts";
import { placeOf } from "../../features/command-options.ts";
import { printable } from "../../lib/terminal/output.ts";
import { ownCommand } from "../../lib/terminal/own-command.ts";
import { stopAtOnce, stopSignal } from "../../lib/terminal/stop-signal.ts";
import { messageOf } from "../../lib/text.ts";
import type { Service } from "../service.ts";
import { openStore, type Store } from "../store.ts";
import { serveDemo } from "./demo.ts";
import { listen, type ServeOptions, withServeOptions } from "./listen.ts";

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
  if (!trustsLoopback(options) && !(await store.keys.any())) {
    lines.push(`Every request needs a key. Make one with: ${ownCommand("key create --scope ingest,read")}`);
  }
  if (setupUrl) lines.push(`Make the first operator, who approves releases, with this one-time link:\n  ${setupUrl}`);
  if (!(await store.traces.lastArrival()))
    lines.push(`No spans yet. Record an agent with: ${ownCommand("connect openclaw")} (or connect dsh)`);
  return lines.join("\n");
}

/**
 * Spans outlive a young collection and then die. Left alone, V8 would let them fill four times the live heap.
 * The size of the young heap, which the command started with, would overrule each thread's own.
 */
const HEAP_FLAGS = ["--max-semi-space-size=0", "--heap-growing-percent=60", "--no-allocation-site-pretenuring"];

async function announce(store: Store, options: ServeOptions, service: Service): Promise<void> {
  const token = await store.operators.issueSetupToken();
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
}

/** A start that fails says why and exits at once, since closing would wait for the store that has just failed. */
function failToStart(error: unknown): never {
  console.error(`spanwheel: ${printable(messageOf(error))}`);
  process.exit(1);
}

async function serve(options: ServeOptions): Promise<void> {
  const endStart = stopAtOnce();
  HEAP_FLAGS.forEach(setFlagsFromString);
  // SQLite reports a full disk as an I/O error when it is the index of its log that finds no room.
  const failInStore = (error: unknown): never =>
    failToStart(
      `cannot use ${placeOf(options)}: ${messageOf(error).replace("disk I/O error", "$& (is the disk full?)")}`,
    );
  const store = await openStore(options).catch(failInStore);
  await store.checkWritable().catch(failInStore);
  const service = await listen(store, options).catch(failToStart);
  const stopped = once(stopSignal(), "abort");
  endStart();
  await announce(store, options, service).catch(failInStore);
  await stopped;
  await service.close();
  await store.close();
}

export function serveCommand(): Command {
  return withOidcOptions(withServeOptions(new Command("serve")))
    .description("run the service")
    .option("--require-keys", "ask for a key on loopback too")
    .option("--demo", "the same as the demo command")
    .action((options: ServeOptions & OidcOptions, command: Command) =>
      options.demo ? serveDemo(options, command) : serve({ ...options, singleSignOn: singleSignOnOf(options) }),
    );
}
