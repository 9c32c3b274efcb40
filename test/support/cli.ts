import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { CLI } from "./command-file.ts";
import { relocated } from "./location.ts";
import { clientOf } from "./service.ts";

export { CLI };

/** Runs the real command to its end. It does not throw on a non-zero exit. */
export function spanwheel(args: string[], { env = {}, input = "" } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...process.env, NO_COLOR: "1", ...env }, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [CLI, ...relocated(args)], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin?.end(input);
  });
}

export async function spanwheelJson(args: string[], options = {}) {
  const { code, stdout, stderr } = await spanwheel([...args, "--json"], options);
  if (code !== 0) throw new Error(`spanwheel ${args.join(" ")} exited ${code}: ${stderr}`);
  return JSON.parse(stdout);
}

/** `spanwheel serve` as a process of its own, on a free port unless `args` name one. */
export async function serveProcess(data: string | { databaseUrl: string }, args: string[] = []) {
  const store = typeof data === "string" ? ["--data", data] : ["--database-url", data.databaseUrl];
  const flags = ["serve", "--json", "--port", "0", "--grpc-port", "0", ...store, ...args];
  const child = spawn(process.execPath, [CLI, ...relocated(flags)], { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    exited.then(() => Promise.reject(new Error("the service stopped before it was listening"))),
  ]);
  const started = JSON.parse(line);
  return {
    ...clientOf(started.url),
    started,
    pid: child.pid,
    /** Resolves to the exit code. */
    async stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
