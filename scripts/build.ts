import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));
const run = (command: string, ...args: string[]): unknown => execFileSync(command, args, { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
run("tsc", "-p", "tsconfig.build.json");
chmodSync("dist/app/cli/bin.js", 0o755);
run(process.execPath, "scripts/build-plugins.ts");
run("vite", "build");
writeFileSync("dist/.built", "");
