import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "../../support/ports.ts";
import { installOpenClaw } from "./hosts.ts";

const TOKEN = "test-token";
const QUIET_AND_OFFLINE = {
  OPENCLAW_OFFLINE: "1",
  OPENCLAW_NO_AUTO_UPDATE: "1",
  OPENCLAW_DISABLE_BONJOUR: "1",
  OPENCLAW_NO_RESPAWN: "1",
  OPENCLAW_SKIP_CHANNELS: "1",
  OPENCLAW_SKIP_CANVAS_HOST: "1",
  OPENCLAW_SKIP_GMAIL_WATCHER: "1",
  OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
  DO_NOT_TRACK: "1",
};

/** The host loads thousands of modules, and with more room for young objects it collects them less often. */
const NODE_OPTIONS = "--max-semi-space-size=64";

export interface Home {
  /** OpenClaw's state folder, which holds openclaw.json. */
  folder: string;
  workspace: string;
  /** For any process that should find this home, and `openclaw` on its PATH. */
  env: NodeJS.ProcessEnv;
  /** Runs the host's command and returns what it printed. */
  openclaw(...args: string[]): Promise<string>;
  remove(): void;
}

export interface Gateway {
  port: number;
  /** Runs one turn over HTTP. The reply's id is the run id. */
  ask(sessionKey: string, text: string): Promise<{ status: number; runId?: string; answer?: string }>;
  log(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export const providerAt = (baseUrl: string): object => ({
  baseUrl,
  apiKey: "none",
  api: "openai-completions",
  models: [{ id: "base", name: "base" }],
});

const baseConfig = (modelUrl: string, workspace: string) => ({
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: "off" } },
  logging: { file: join(workspace, "..", "openclaw.log") },
  gateway: {
    mode: "local",
    bind: "loopback",
    auth: { mode: "token", token: TOKEN },
    controlUi: { enabled: false },
    http: { endpoints: { chatCompletions: { enabled: true } } },
  },
  models: { catalogRefresh: { enabled: false }, providers: { scripted: providerAt(modelUrl) } },
  agents: {
    defaults: { model: { primary: "scripted/base" }, workspace, skipBootstrap: true, heartbeat: { every: "0m" } },
  },
  tools: { exec: { notifyOnExit: false } },
  skills: { workshop: { autonomous: { mode: "off" } } },
  // Without a list the host loads dozens of bundled plugins, which triples its start-up. The one named has no slot.
  plugins: { allow: ["memory-core"], slots: { memory: "none" } },
});

/** A fresh OpenClaw home whose model is `scripted/base` at `modelUrl`. `adjust` may add agents, providers and so on. */
export function createHome(modelUrl: string, adjust = (config: ReturnType<typeof baseConfig>): object => config): Home {
  const command = installOpenClaw();
  const user = mkdtempSync(join(tmpdir(), "spanwheel-openclaw-"));
  const [folder, workspace] = [join(user, ".openclaw"), join(user, "workspace")];
  for (const path of [folder, workspace]) mkdirSync(path);
  const config = JSON.stringify(adjust(baseConfig(modelUrl, workspace)), null, 2);
  writeFileSync(join(folder, "openclaw.json"), `// The owner's own note.\n${config}\n`);
  const PATH = [dirname(command), dirname(process.execPath), process.env.PATH].join(delimiter);
  const env = { ...QUIET_AND_OFFLINE, NODE_OPTIONS, PATH, HOME: user, OPENCLAW_STATE_DIR: folder };
  return {
    folder,
    workspace,
    env,
    openclaw: async (...args) => (await promisify(execFile)(command, args, { env, maxBuffer: 2 ** 26 })).stdout,
    remove: () => rmSync(user, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** Chat channels stay off unless `withChannels`. Configure only one whose server is on loopback. */
export async function startGateway(home: Home, { withChannels = false, tries = 3 } = {}): Promise<Gateway> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { ...home.env, ...(withChannels && { OPENCLAW_SKIP_CHANNELS: undefined }) };
  const child = spawn(installOpenClaw(), ["gateway", "run", "--port", String(port)], { env });
  const exited = once(child, "exit");
  let log = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (chunk) => (log += chunk));
  // A suite that times out must not leave a gateway behind.
  process.once("exit", () => child.kill("SIGKILL"));

  while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode !== null || log.includes("Gateway failed to start")) {
      // It may hang after saying so.
      child.kill("SIGKILL");
      await exited;
      // On a busy machine, its first start misses a five-second limit of its own.
      const wasSlow = log.includes("heartbeat did not become ready");
      if (wasSlow && tries > 1) return startGateway(home, { withChannels, tries: tries - 1 });
      throw new Error(`The gateway did not start:\n${log}`);
    }
    await sleep(250);
  }
  return {
    port,
    async ask(sessionKey, text) {
      const response = await fetch(`${url}/v1/chat/completions`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${TOKEN}`,
          "content-type": "application/json",
          "x-openclaw-session-key": sessionKey,
        },
        body: JSON.stringify({
          model: `openclaw/${sessionKey.split(":")[1]}`,
          messages: [{ role: "user", content: text }],
        }),
      });
      const reply = (await response.json()) as { id?: string; choices?: { message: { content: string } }[] };
      return { status: response.status, runId: reply.id, answer: reply.choices?.[0]?.message.content };
    },
    log: () => log,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await exited;
    },
  };
}
