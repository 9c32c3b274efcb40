import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { request } from "undici";
import { type SendOptions, secondsOf, send, until } from "./send.ts";

const BUILT_COMMAND = join(import.meta.dirname, "../dist/app/cli/bin.js");

/** The built `spanwheel serve`, with its defaults, as a process of its own on an empty folder. */
export class BenchService implements AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #data: string;
  readonly #url: string;

  private constructor(child: ChildProcess, data: string, url: string) {
    this.#child = child;
    this.#data = data;
    this.#url = url;
  }

  static async start(flags: string[]): Promise<BenchService> {
    const data = mkdtempSync(join(tmpdir(), "spanwheel-bench-"));
    const args = [
      BUILT_COMMAND,
      "serve",
      "--json",
      "--port",
      "0",
      "--grpc-port",
      "0",
      "--log-level",
      "error",
      ...flags,
    ];
    const env = { ...process.env, SPANWHEEL_DATA: data, SPANWHEEL_DATABASE_URL: "" };
    const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(child.stdout)) return new BenchService(child, data, JSON.parse(line).url);
    throw new Error("the service stopped before it was listening");
  }

  async get<T>(path: string): Promise<T> {
    const { statusCode, body } = await request(this.#url + path);
    if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}: ${await body.text()}`);
    return (await body.json()) as T;
  }

  /** Timed from the first request until the statistics count `toolCalls` more. */
  async ingest(
    requests: Buffer[],
    toolCalls: number,
    options?: SendOptions,
  ): Promise<{ seconds: number; refusals: number }> {
    const expected = (await this.#countedToolCalls()) + toolCalls;
    let refusals = 0;
    const seconds = await secondsOf(async () => {
      refusals = await send(`${this.#url}/v1/traces`, requests, options);
      await until(async () => (await this.#countedToolCalls()) >= expected);
    });
    const counted = await this.#countedToolCalls();
    if (counted !== expected) throw new Error(`the statistics count ${counted} tool calls instead of ${expected}`);
    return { seconds, refusals };
  }

  diskBytes(): number {
    return readdirSync(this.#data).reduce((sum, name) => sum + statSync(join(this.#data, name)).size, 0);
  }

  /** The most that the process has ever had resident, by the kernel's own count. */
  peakMemoryBytes(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.#child.pid}/status`, "utf8"))?.[1]) * 1024;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#child.kill()) await once(this.#child, "exit");
    rmSync(this.#data, { recursive: true });
  }

  async #countedToolCalls(): Promise<number> {
    const { items } = await this.get<{ items: { calls: number }[] }>("/v1/stats/tools");
    return items.reduce((sum, { calls }) => sum + calls, 0);
  }
}
