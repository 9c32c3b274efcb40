// Runs `spanwheel` commands as a person at a terminal would.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const BIN = join(import.meta.dirname, "../../dist/app/cli/bin.js");
const running = new Set<ChildProcess>();

function start(words: string[]) {
  const child = spawn(process.execPath, [BIN, ...words], { stdio: ["pipe", "pipe", "inherit"] });
  running.add(child);
  return child.on("close", () => running.delete(child));
}

/** Gives what the command prints. */
export async function spanwheel(words: string[], input = ""): Promise<string> {
  const child = start(words);
  child.stdin.end(input);
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (code !== 0) throw new Error(`spanwheel ${words[0]} failed. ${output}`);
  return output;
}

/** Starts a server, and gives the first address that it prints. */
export async function serving(words: string[]): Promise<string> {
  const child = start(words);
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:\/\/[\d.]+:\d+(\/v1)?/.exec(line) ?? [];
    if (!url) continue;
    setImmediate(() => child.stdout.resume());
    return url;
  }
  throw new Error(`spanwheel ${words[0]} did not start`);
}

export async function stopAll(): Promise<void> {
  await Promise.all([...running].map((child) => child.kill() && once(child, "close")));
}
