import { readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPossible, isInUse } from "../../lib/files.ts";

export interface Lock {
  renew(): void;
  release(): void;
}

function take(path: string): boolean {
  try {
    writeFileSync(path, String(process.pid), { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    // On a full disk there is no room for the lock, and draining the spool is what makes room.
    return (error as NodeJS.ErrnoException).code !== "EEXIST";
  }
}

/** Lets one process at a time drain a spool. Should two ever get it, spans are sent twice and none is lost. */
export function lockSpool(folder: string): Lock | undefined {
  const path = join(folder, "delivery.lock");
  const release = (): void => ifPossible(() => rmSync(path));
  const holder = (): string | undefined => ifPossible(() => readFileSync(path, "utf8"));
  const isHeld = (pid: string | undefined): boolean => isInUse(path, Number(pid) || process.pid);
  if (!take(path)) {
    const first = holder();
    if (isHeld(first)) return undefined;
    // A lock that was let go meanwhile may be another's by now.
    if (first !== undefined && holder() === first) release();
    if (!take(path) && isHeld(holder())) return undefined;
  }
  return { renew: () => ifPossible(() => utimesSync(path, new Date(), new Date())), release };
}
