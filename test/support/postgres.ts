import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "./ports.ts";

function findPrograms(): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...globSync("/usr/lib/postgresql/*/bin")];
  const found = folders.find((folder) =>
    ["initdb", "createdb", "postgres"].every((name) => existsSync(join(folder, name))),
  );
  if (!found) throw new Error("these tests need PostgreSQL's programs: install the server, or put initdb on PATH");
  return found;
}

/** PostgreSQL refuses to run as root. */
export function account() {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  return { uid, gid };
}

/** A real server of its own, on loopback. Its collation is not bytewise, like that of most real ones. */
export async function startPostgres(settings: Record<string, string> = {}) {
  const programs = findPrograms();
  const folder = mkdtempSync(join(tmpdir(), "spanwheel-postgres-"));
  const asOwner = { ...account(), cwd: folder, env: { ...process.env, LC_ALL: "C" } };
  if (asOwner.uid) chownSync(folder, asOwner.uid, asOwner.gid as number);
  const setUp = "--auth=trust --username=spanwheel --encoding=UTF8 --locale-provider=icu --icu-locale=en-US --no-sync";
  execFileSync(join(programs, "initdb"), [...setUp.split(" "), folder], asOwner);
  const port = await freePort();
  const flags = Object.entries({ port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings });

  let stop: (signal?: NodeJS.Signals) => Promise<unknown>;
  async function start() {
    const args = ["-D", folder, ...flags.map(([name, value]) => `--${name}=${value}`)];
    const server = spawn(join(programs, "postgres"), args, { ...asOwner, stdio: ["ignore", "ignore", "pipe"] });
    const exited = once(server, "exit");
    stop = (signal = "SIGINT") => {
      server.kill(signal);
      return exited;
    };
    const log: string[] = [];
    await new Promise((resolve, reject) => {
      createInterface(server.stderr).on("line", (line) => {
        if (log.length < 20) log.push(line);
        if (line.includes("ready to accept connections")) resolve(undefined);
      });
      exited.then(() => reject(new Error(`PostgreSQL stopped:\n${log.join("\n")}`)));
    });
  }
  await start();
  return {
    url: `postgres://spanwheel@127.0.0.1:${port}`,
    programs,
    start,
    /** Stops at once, without a checkpoint, so that the next start recovers from the log. */
    crash: () => stop("SIGQUIT"),
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Vitest's global set-up: one server for the suite. Nothing crashes it, so it need not sync. */
export async function setup() {
  const { url, programs, close } = await startPostgres({ fsync: "off", max_connections: "300" });
  process.env.TEST_POSTGRES = JSON.stringify({ url, programs });
  return close;
}
