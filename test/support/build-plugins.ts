import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Once for the suite: a file that built for itself could rewrite a plugin while another installs it. */
export function setup() {
  execFileSync(process.execPath, [join(import.meta.dirname, "../../scripts/build-plugins.ts")]);
}
