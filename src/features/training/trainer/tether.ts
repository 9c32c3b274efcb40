// Runs a program until standard input closes, which it does even when the parent is killed.
import { spawn } from "node:child_process";

const [program = "", ...words] = process.argv.slice(2);
const child = spawn(program, words, { stdio: ["ignore", "inherit", "inherit"] });
child.on("error", (error) => console.error(error.message));
child.on("close", (code) => process.exit(code === 0 ? 0 : 1));
process.stdin.on("close", () => child.kill("SIGKILL")).resume();
// A terminal sends its Ctrl-C to all three. The parent decides.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
