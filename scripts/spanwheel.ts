// The `spanwheel` command of a clone: builds when the sources are newer than the last build, then runs it.
import { execFileSync } from "node:child_process";
import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "..");
const changedAt = (path: string): number => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const builtAt = changedAt("dist/.built");
if (globSync(["src/**", "package-lock.json"], { cwd: root }).some((path) => changedAt(path) > builtAt)) {
  execFileSync(process.execPath, [join(root, "scripts/build.ts")], { stdio: ["ignore", 2, 2] });
}
// npm runs scripts in the package's folder; paths on the command line mean the folder it was typed in.
process.chdir(process.env.INIT_CWD ?? process.cwd());
await import(pathToFileURL(join(root, "dist/app/cli/bin.js")).href);
