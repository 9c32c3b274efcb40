import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const OPENCLAW_VERSION = "2026.9.6";
export const cache = process.env.SPANWHEEL_CACHE ?? join(homedir(), ".cache", "spanwheel");

/** Installs a real host outside the repository, once, and returns the path of its command. */
export function installHost(name: string, dependencies: Record<string, string>, npmFlags: string[] = []): string {
  const folder = join(cache, "hosts", name);
  // npm writes this file last, so an interrupted install is done again.
  if (!existsSync(join(folder, "node_modules", ".package-lock.json"))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
    execFileSync("npm", ["install", "--no-audit", "--no-fund", "--no-update-notifier", ...npmFlags], {
      cwd: folder,
      stdio: "inherit",
    });
  }
  return join(folder, "node_modules", ".bin", name);
}

export const installOpenClaw = (): string => installHost("openclaw", { openclaw: OPENCLAW_VERSION });

/** Vitest's global set-up, so that files which run side by side do not install it twice. */
export const setup = (): void => void installOpenClaw();
