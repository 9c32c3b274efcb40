import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { request } from "undici";
import { sum } from "./lists.ts";

export const BUILT_COMMAND = join(import.meta.dirname, "../dist/app/cli/bin.js");
const FLAGS = ["--json", "--port", "0", "--grpc-port", "0", "--log-level", "error"];
/** The unit of the times in /proc, whatever the kernel's own rate. */
const TICKS_PER_SECOND = 100;

export const flagsFor = (databaseUrl?: string): string[] => (databaseUrl ? ["--database-url", databaseUrl] : []);

/** The built `spanwheel serve`, with its defaults, as a process of its own on an empty folder. */
export class BenchService implements AsyncDisposable {
  readonly #data = mkdtempSync(join(tmpdir(), "spanwheel-bench-"));
  readonly #flags: string[];
  #running?: { child: ChildProcess; exited: Promise<unknown> };
  #url?: string;
  /** Makes the first operator. */
  setupToken = "";

  private constructor(flags: string[]) {
    this.#flags = flags;
  }

  static async start(flags: string[] = []): Promise<BenchService> {
    const service = new BenchService(flags);
    await service.launch().catch(async (error) => {
      await service[Symbol.asyncDispose]();
      throw error;
    });
    return service;
  }

  /** Starts the process, again after `stop`. Resolves when it listens, or when `stop` has come first. */
  async launch(): Promise<void> {
    const env = { ...process.env, SPANWHEEL_DATA: this.#data, SPANWHEEL_DATABASE_URL: "" };
    const args = [BUILT_COMMAND, "serve", ...FLAGS, ...this.#flags];
    const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    this.#running = { child, exited: once(child, "exit") };
    for await (const line of createInterface(child.stdout)) {
      const { url, setup_url } = JSON.parse(line);
      if (!child.killed) [this.#url, this.setupToken] = [url, setup_url?.split("#")[1] ?? ""];
      return;
    }
    if (!child.killed) throw new Error("the service stopped before it was listening");
  }

  /** Throws if the service had ended by itself, or did not stop cleanly when asked. */
  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<void> {
    if (!this.#running) return;
    const { child, exited } = this.#running;
    [this.#running, this.#url] = [undefined, undefined];
    const wasRunning = child.kill(signal);
    await exited;
    const isAsAsked = signal === "SIGKILL" ? child.signalCode === signal : child.exitCode === 0;
    if (!wasRunning || !isAsAsked) throw new Error(`the service ended with ${child.signalCode ?? child.exitCode}`);
  }

  get isListening(): boolean {
    return this.#url !== undefined;
  }

  get url(): string {
    if (!this.#url) throw new Error("the service is not listening");
    return this.#url;
  }

  get tracesUrl(): string {
    return `${this.url}/v1/traces`;
  }

  get pid(): number | undefined {
    return this.#running?.child.pid;
  }

  async bytes(path: string): Promise<Buffer> {
    const { statusCode, body } = await request(this.url + path);
    if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}: ${await body.text()}`);
    return Buffer.from(await body.arrayBuffer());
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(String(await this.bytes(path)));
  }

  diskBytes(): number {
    const names = readdirSync(this.#data, { recursive: true, encoding: "utf8" });
    return sum(names.map((name) => statSync(join(this.#data, name), { throwIfNoEntry: false })?.size ?? 0));
  }

  #statusBytes(field: string): number {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${this.pid}/status`, "utf8"))?.[1]) * 1024;
  }

  /** What the process has resident, by the kernel's own count. */
  memoryBytes(): number {
    return this.#statusBytes("VmRSS");
  }

  /** The most that it has ever had. */
  peakMemoryBytes(): number {
    return this.#statusBytes("VmHWM");
  }

  /** User and system time so far, of all its threads. */
  processorSeconds(): number {
    const afterName = readFileSync(`/proc/${this.pid}/stat`, "utf8").replace(/^.*\) /s, "");
    return sum(afterName.split(" ").slice(11, 13).map(Number)) / TICKS_PER_SECOND;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop("SIGKILL").finally(() => rmSync(this.#data, { recursive: true }));
  }
}
