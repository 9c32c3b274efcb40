import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Keeps the SDK's spools out of the home folder. A test that gives a process its own variables passes this one on. */
export function setup() {
  const { path, remove } = mkdtempDisposableSync(join(tmpdir(), "spanwheel-state-"));
  process.env.XDG_STATE_HOME = path;
  return remove;
}
