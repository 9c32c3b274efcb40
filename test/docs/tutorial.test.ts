// Types the tutorial's commands, as the page gives them, into a shell on a real terminal.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "../support/cli.ts";
import { freePort } from "../support/ports.ts";

const ROOT = join(import.meta.dirname, "../..");
/** What the page has its reader type. */
const ANSWERS: [RegExp, string][] = [
  [/^Operator: $/, "me"],
  [/^(Password|New password.*|Again): $/, "a password of my own"],
  [/^Type "approve".*: $/, "approve"],
];

/** Each block of commands, with the lines of the block of output that follows it. */
function stepsOf(page: string) {
  const blocks = [...page.matchAll(/```sh\n(.*?)\n```(?:\s*```text\n(.*?)\n```)?/gs)];
  return blocks.map(([, commands, output]) => ({ commands: commands.split("\n"), shows: output?.split("\n") ?? [] }));
}

/** These lines in this order, with any between them. `…` stands for any text. */
function patternOf(lines: string[]) {
  const words = (line: string) => line.trim().split(/ +/);
  const loose = (word: string) => word.split("…").map(RegExp.escape).join(".*");
  return new RegExp(lines.map((line) => `(^|<0>) *${words(line).map(loose).join(" +")} *$`).join("[^]*"), "m");
}

function openShell(env: NodeJS.ProcessEnv) {
  // The prompt is the last command's exit code.
  const bash = "PS1='<$?>' HISTFILE= exec bash --norc --noediting -i";
  const terminal = spawn("script", ["-qec", bash, "/dev/null"], { cwd: ROOT, env });
  const closed = once(terminal, "close");
  // A terminal that closes hangs up on the shell, and the shell on its jobs.
  onTestFinished(() => void terminal.kill("SIGKILL"));
  let raw = "";
  const shown = () => stripVTControlCharacters(raw).replaceAll("\r", "");
  const exitCodes = () => [...raw.matchAll(/<(\d+)>/g)].map(([, code]) => Number(code));
  terminal.stdout.setEncoding("utf8").on("data", (chunk) => {
    raw += chunk;
    const lastLine = /[^\n>]*$/.exec(shown().slice(-200))[0];
    const answer = ANSWERS.find(([question]) => question.test(lastLine));
    if (answer && chunk.includes(": ")) terminal.stdin.write(`${answer[1]}\r`);
  });
  const prompted = (count: number) => expect.poll(() => exitCodes().length, { timeout: 60_000 }).toBe(count);
  let typed = 0;
  return {
    shown,
    async run(command: string) {
      await prompted(++typed);
      terminal.stdin.write(`${command}\n`);
      await prompted(typed + 1).catch((cause) => expect.fail(`${cause}\n${shown().slice(-2000)}`));
      expect(exitCodes().at(-1), shown().slice(-2000)).toBe(0);
    },
    async close() {
      terminal.stdin.write("exit\n");
      return (await closed)[0];
    },
  };
}

test("the tutorial's commands show what it says", { timeout: 240_000 }, async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "spanwheel-tutorial-"));
  const port = await freePort();
  const shell = openShell({
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: folder.path,
    TMPDIR: folder.path,
    SPANWHEEL_PORT: String(port),
    SPANWHEEL_GRPC_PORT: "0",
    SPANWHEEL_ENDPOINT: `http://127.0.0.1:${port}`,
    NODE_OPTIONS: "--conditions=spanwheel-source",
    NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
  });
  const [install, ...steps] = stepsOf(readFileSync(join(ROOT, "docs/tutorial.md"), "utf8"));
  // The end-to-end tests install and build. Here the command runs from its sources.
  expect(install.commands).toEqual(["npm install", expect.stringMatching(/^alias spanwheel=/)]);
  await shell.run(`alias spanwheel="node '${CLI}'"`);

  for (const { commands, shows } of steps) {
    const start = shell.shown().length;
    const newest = (pattern: RegExp) => shell.shown().match(pattern)?.at(-1);
    for (const command of commands)
      await shell.run(command.replace("rel_…", newest(/rel_\w+/g)).replace(/http:\S+…\/v1/, newest(/http:\S+\/v1$/gm)));
    await expect.poll(() => shell.shown().slice(start)).toMatch(patternOf(shows));
  }
  expect(shell.shown()).toContain("is now the active release");
  expect(await shell.close()).toBe(0);
});
