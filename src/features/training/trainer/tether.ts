// Runs a program until standard input closes, which it does even when the parent is killed.
import { spawn } from "node:child_process";
import { ifPossible } from "../../../lib/files.ts";

const [program = "", ...words] = process.argv.slice(2);
// In a group of its own, so that its helpers end with it.
const child = spawn(program, words, { stdio: ["ignore", "inherit", "inherit"], detached: true });
const endGroup = (): void => void (child.pid && ifPossible(() => process.kill(-Number(child.pid), "SIGKILL")));
child.on("error", (error) => console.error(error.message));
child.on("close", (code) => {
  endGroup();
  process.exit(code === 0 ? 0 : 1);
});
process.stdin.on("close", endGroup).resume();
// A terminal sends its Ctrl-C here too. The parent decides.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
