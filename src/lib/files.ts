import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";

/** Longer than one request may take. A process id alone is no proof of life, since ids are reused. */
const STALE_MS = 30_000;

/** An absolute path, where `~` is the user's folder. */
export const expandPath = (path: string): string => resolve(path.replace(/^~(?=$|[/\\])/, homedir()));

/** Recorded content is for the agent's own user only. */
export const makePrivateFolder = (path: string): void => void mkdirSync(path, { recursive: true, mode: 0o700 });

/** Another process sees the whole file or none of it. */
export function writeAtomically(path: string, data: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`;
  makePrivateFolder(dirname(path));
  try {
    writeFileSync(draft, data, { mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Processes share the spool, so any file in it can be gone by the time it is opened. */
export function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Whether the process that works on a file is still at it. */
export function isInUse(path: string, pid: number): boolean {
  try {
    const age = Date.now() - statSync(path).mtimeMs;
    // A container gives a restarted agent the id that it had before.
    return age <= STALE_MS && (pid === process.pid ? age <= process.uptime() * 1000 : process.kill(pid, 0));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** For upkeep that the spool can do without, on a disk that may be full or read-only. */
export function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
