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
  if (!take(path)) {
    const holder = ifPossible(() => readFileSync(path, "utf8"));
    if (isInUse(path, Number(holder) || process.pid)) return undefined;
    release();
    take(path);
  }
  return { renew: () => ifPossible(() => utimesSync(path, new Date(), new Date())), release };
}
