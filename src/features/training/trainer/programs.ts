// Starts the programs that training needs. None gets Spanwheel's keys, reports home or outlives this process.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { extname } from "node:path";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { printable } from "../../../lib/terminal/output.ts";

const TETHER = fileURLToPath(new URL(`./tether${extname(import.meta.url)}`, import.meta.url));
const KEPT_OUTPUT = 1500;
const QUIET = {
  DO_NOT_TRACK: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  HF_HUB_DISABLE_UPDATE_CHECK: "1",
  HF_HUB_DISABLE_PROGRESS_BARS: "1",
  HF_DATASETS_DISABLE_PROGRESS_BARS: "1",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
  PYTHONDONTWRITEBYTECODE: "1",
  VLLM_NO_USAGE_STATS: "1",
};

export interface Program {
  /** It must be read, or resumed. */
  output: Readable;
  /** Rejects, with the last that the program said, unless it exits with 0. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

export const isInstalled = (program: string): boolean => !spawnSync(program, ["--version"], { stdio: "ignore" }).error;

export function start(name: string, command: string[], signal: AbortSignal): Program {
  signal.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([variable]) => !variable.startsWith("SPANWHEEL_"));
  const child = spawn(process.execPath, [TETHER, ...command], { env: { ...Object.fromEntries(inherited), ...QUIET } });
  const letGo = (): void => void child.stdin.destroy();
  signal.addEventListener("abort", letGo);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    said = (said + text).slice(-KEPT_OUTPUT);
  });
  const ended = once(child, "close").then(([code]) => {
    signal.removeEventListener("abort", letGo);
    signal.throwIfAborted();
    if (code !== 0) throw new Error(`${name} stopped. The last that it said:\n${printable(said.trim())}`);
  });
  const over = ended.catch(() => {});
  return {
    output: child.stdout,
    ended,
    stop() {
      letGo();
      return over;
    },
  };
}

export function run(name: string, command: string[], signal: AbortSignal): Promise<void> {
  const { output, ended } = start(name, command, signal);
  output.resume();
  return ended;
}
