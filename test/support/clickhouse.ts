import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { installHost } from "../e2e/support/hosts.ts";

const CHDB_VERSION = "3.4.0";

/** ClickHouse's own engine as a process on loopback. It is 550 MB, so it is installed at first use. */
export async function startClickHouse(): Promise<{ url: string; folder: string; close(): Promise<void> }> {
  const installed = join(
    installHost(`chdb-${CHDB_VERSION}`, { chdb: CHDB_VERSION }, ["--ignore-scripts"]),
    "../../chdb",
  );
  const folder = mkdtempSync(join(tmpdir(), "spanwheel-clickhouse-"));
  const args = [join(import.meta.dirname, "chdb-server.ts"), installed, folder];
  const env = { ...process.env, UV_THREADPOOL_SIZE: "16" };
  const server = spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(server, "exit");
  async function close(): Promise<void> {
    server.stdin.end();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  for await (const url of createInterface(server.stdout)) return { url, folder, close };
  throw new Error("chdb stopped before it was listening");
}

/** Vitest's global set-up: one for the suite. */
export async function setup(): Promise<() => Promise<void>> {
  const { url, close } = await startClickHouse();
  process.env.TEST_CLICKHOUSE = url;
  return close;
}
