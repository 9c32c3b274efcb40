import { type ChildProcess, execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { stringify } from "yaml";
import { spanwheelJson } from "../../support/cli.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";
import { installHost } from "../support/hosts.ts";
import pins from "./pins.json" with { type: "json" };

const PNPM_VERSION = "10.34.10";

const offlineRows = (baseURL: string) => {
  const models = ["scripted-1", "scripted-2"].map((id) => ({ id, contextWindow: 65_536, maxTokens: 4096 }));
  const local = { api: "openai-completions", baseURL, apiKeyEnv: "LOCAL_KEY", models };
  return [
    { id: "llm-pi-ai", config: { providers: { local } } },
    { id: "agent-default-model", config: { provider: "local", model: "scripted-1" } },
    ...["llm-deepseek", "web-search-deepseek", "tool-web"].map((id) => ({ id, disabled: true })),
  ];
};

// npm takes minutes over dsh's peers, so pins.json lists them, with the last cordis on which it starts.
const installDsh = () => installHost("dsh", pins, ["--legacy-peer-deps", "--ignore-scripts"]);

/** A fresh home of real dsh, whose only provider is the one at `modelUrl`. `rows` are the owner's other settings. */
export function createDshHome(modelUrl: string, rows: object[] = []) {
  const command = installDsh();
  const pnpm = installHost("pnpm", { pnpm: PNPM_VERSION }, ["--ignore-scripts"]);
  const user = temporaryFolder();
  const [folder, cwd] = [join(user, ".dsh"), join(user, "project")];
  for (const path of [folder, cwd]) mkdirSync(path);
  const env = {
    PATH: [dirname(pnpm), dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: user,
    DSH_HOME: "",
    LOCAL_KEY: "key-of-the-host",
    DSH_TELEMETRY_DISABLED: "1",
    npm_config_update_notifier: "false",
    npm_config_offline: "true",
  };
  const patchFile = join(folder, "cordis.patch.yml");
  const write = (own: object[]) =>
    writeFileSync(patchFile, `# The owner's own note.\n${stringify([...offlineRows(modelUrl), ...own])}`);
  write(rows);
  const running = new Map<ChildProcess, Promise<unknown>>();

  function start(args: string[], variables = {}) {
    const { promise: ended, resolve } = Promise.withResolvers<{ code: number; stdout: string; stderr: string }>();
    const child = execFile(command, args, { env: { ...env, ...variables }, cwd }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin?.end();
    running.set(child, ended);
    let log = "";
    for (const output of [child.stdout, child.stderr]) output?.on("data", (chunk) => (log += chunk));
    function stop() {
      child.kill("SIGTERM");
      return ended;
    }
    return { child, ended, stop, log: () => log };
  }

  return {
    folder,
    cwd,
    patchFile,
    start,
    run: (...args: string[]) => start(args).ended,
    /** Our own command, as this home's user. */
    spanwheel: (...args: string[]) => spanwheelJson(args, { env }),
    /** Gives the recorder its settings as an owner does who installed it by hand. */
    configure: (config: object) => write([{ id: "spanwheel-recorder", config }]),
    async remove() {
      for (const child of running.keys()) child.kill("SIGKILL");
      await Promise.all(running.values());
      removeFolder(user);
    },
  };
}

export type DshHome = ReturnType<typeof createDshHome>;
