import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { extname, join } from "node:path";
import type { AccessStores } from "../access/index.ts";

const ACTOR = "service:demo";
/** The agents are users of the SDK like any other, so they have a process of their own. */
const AGENTS = new URL(`../../agent/demo/index${extname(import.meta.filename)}`, import.meta.url);

interface DemoOptions {
  url: string;
  data: string;
  publicUrl?: string;
  json?: boolean;
}

/** Plays the demo against the service at `url`, until `signal` aborts. */
export async function playDemo(store: AccessStores, options: DemoOptions, signal: AbortSignal): Promise<void> {
  const { url, data, publicUrl = url } = options;
  const operator = { name: "demo", password: randomBytes(12).toString("base64url") };
  await store.operators.add(operator, { actor: ACTOR });
  const { key } = await store.keys.create(
    { name: "demo agents", scopes: ["ingest", "read", "agent", "worker"] },
    ACTOR,
  );
  const { name, password } = operator;
  const sign_in_url = `${publicUrl}/sign-in#${new URLSearchParams(operator)}`;
  const started = { url, sign_in_url, operator: name, password, key, data };
  const greeting = [
    "The Spanwheel demo is running. Open this link, which fills in the sign-in form:",
    `\n  ${sign_in_url}\n`,
    `  Operator   ${name}`,
    `  Password   ${password}`,
    `  Data       ${data}`,
    "Its agents and their model are scripted. Ctrl-C stops it and deletes the data.",
  ].join("\n");
  if (signal.aborted) return;

  const agents = fork(AGENTS, { execArgv: [] });
  // All that they would still send is about to be deleted.
  signal.addEventListener("abort", () => agents.kill("SIGKILL"));
  agents.once("message", () => console.log(options.json ? JSON.stringify(started) : greeting));
  agents.send({ endpoint: url, key, spoolDir: join(data, "spool"), operator }, () => {});
  const [code, cause] = await once(agents, "exit");
  if (!signal.aborted) throw new Error(`the demo's agents stopped (${cause ?? `exit code ${code}`})`);
}
