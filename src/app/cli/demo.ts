import { randomBytes } from "node:crypto";
import { mkdir, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { createKey, createOperator } from "../../features/access/index.ts";
import { stopSignal } from "../../lib/terminal/stop-signal.ts";
import type { Store } from "../store.ts";
import { withStore } from "./data.ts";
import { listen, type ServeOptions, withServeOptions } from "./listen.ts";
import { signedIn } from "./operator-client.ts";

const ACTOR = "service:demo";

interface Started {
  url: string;
  sign_in_url: string;
  operator: string;
  password: string;
  key: string;
  data: string;
}

const greeting = ({ sign_in_url, operator, password, data }: Started): string =>
  [
    "The Spanwheel demo is running. Open this link, which fills in the sign-in form:",
    `\n  ${sign_in_url}\n`,
    `  Operator   ${operator}`,
    `  Password   ${password}`,
    `  Data       ${data}`,
    "Its agents and their model are scripted. Ctrl-C stops it and deletes the data.",
  ].join("\n");

async function run(store: Store, options: ServeOptions, signal: AbortSignal): Promise<void> {
  // Loaded here, so that other commands do not pay for the SDK's start-up.
  const [{ Demo }, { approveFirstRelease, startCycle }, { startReflectingModel }] = await Promise.all([
    import("../../features/demo/demo.ts"),
    import("../../features/demo/operator.ts"),
    import("../../features/demo/reflecting-model.ts"),
  ]);
  const operator = { name: "demo", password: randomBytes(12).toString("base64url") };
  await createOperator(store.operators, operator, { actor: ACTOR });
  const { key } = await createKey(
    store.keys,
    { name: "demo agents", scopes: ["ingest", "read", "agent", "worker"] },
    ACTOR,
  );
  // A real recorder that finds the demo on the usual port must be refused, or its spans would be thrown away too.
  const service = await listen(store, { ...options, demo: true, requireKeys: true });
  const demo = new Demo(service.url, key, join(options.data, "spool"));
  const { close: closeModel, ...model } = await startReflectingModel();
  const over = new AbortController();
  const working = demo.work(over.signal);
  try {
    await signedIn(
      service.url,
      async () => operator,
      async (call) => {
        await demo.playHistory(() => approveFirstRelease(call), signal);
        if (!signal.aborted) await startCycle(call, model);
      },
    );
    const sign_in_url = `${options.publicUrl ?? service.url}/sign-in#${new URLSearchParams(operator)}`;
    const { name, password } = operator;
    const started = { url: service.url, sign_in_url, operator: name, password, key, data: options.data };
    console.log(options.json ? JSON.stringify(started) : greeting(started));
    await demo.playLive(signal);
  } finally {
    over.abort();
    await working;
    await demo.close();
    await service.close();
    await closeModel();
  }
}

/** The demo's folder is always new, so it cannot mix with real data. `--data` only says where to make it. */
export async function serveDemo(options: ServeOptions, command: Command): Promise<void> {
  const signal = stopSignal();
  const parent = command.getOptionValueSource("data") === "cli" ? options.data : tmpdir();
  await mkdir(parent, { recursive: true });
  const { path: data, remove } = await mkdtempDisposable(join(parent, "spanwheel-demo-"));
  await withStore({ data }, (store) => run(store, { ...options, data }, signal)).finally(remove);
}

export const demoCommand = (): Command =>
  withServeOptions(new Command("demo"))
    .description("run the service with scripted agents, in a folder that is thrown away")
    .action(serveDemo);
