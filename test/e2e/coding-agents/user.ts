// A user with a throw-away home, who connects a program and runs it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { installHost } from "../support/hosts.ts";
import type { Program } from "./programs.ts";

const LONGEST_RUN_MS = 180_000;

export function createUser(program: Program, home: string, modelUrl: string) {
  const command = installHost(program.command, program.npm);
  const cwd = join(home, "project");
  mkdirSync(cwd, { recursive: true });
  for (const [path, content] of Object.entries(program.files(modelUrl))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  const PATH = [dirname(command), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
  const env = { HOME: home, PATH, SHELL: "/bin/bash", LANG: "C.UTF-8", DO_NOT_TRACK: "1", ...program.env(modelUrl) };
  let profile = "";

  function start(args: string[]) {
    const script = `${profile}\n${program.command} "$@"`;
    const child = spawn("bash", ["-c", script, "bash", ...args], { cwd, env, detached: true });
    const timer = setTimeout(() => process.kill(-Number(child.pid), "SIGKILL"), LONGEST_RUN_MS);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const ended = once(child, "exit").then(() => {
      clearTimeout(timer);
      return output;
    });
    return { child, ended };
  }

  return {
    /** Does what a note of `connect` asks, if one does. */
    follow(notes: string[]): void {
      profile = /shell's profile: (.*)/.exec(notes.join("\n"))?.[1] ?? "";
    },
    /** Resolves to what the program printed. `linger` holds it open, as an editor would, while it sends its last batch. */
    async run(prompt: string, asEditor: boolean, linger: () => Promise<unknown>): Promise<string> {
      const alone = asEditor ? undefined : program.once?.(prompt);
      const [args, dialogue] = program.asking;
      const { child, ended } = start(alone ?? args);
      try {
        if (!alone)
          await dialogue(child, prompt, cwd)
            .then(() => child.stdout.resume())
            .then(linger);
      } finally {
        child.stdin.end();
      }
      return ended;
    },
  };
}
