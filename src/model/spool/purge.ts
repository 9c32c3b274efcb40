import { readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";

/** With the drafts that a killed process left. */
const OWN_FILE = /^(\d{16}-[\da-f-]+\.v\d+\.(json\.gz|journal)|health\.json|delivery\.lock|losses)(\.\d+\.tmp)?$/;

/** Deletes a spool. A setting can put it in any folder, so files that are not the spool's stay. */
export function purgeSpool(folder: string): void {
  for (const name of readdirSync(folder)) if (OWN_FILE.test(name)) rmSync(join(folder, name), { recursive: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
