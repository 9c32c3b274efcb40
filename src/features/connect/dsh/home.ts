import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expandPath } from "../../../lib/files.ts";
import { shellWord } from "../../../lib/terminal/shell-word.ts";
import { dshHome } from "../../../model/dsh/home.ts";
import type { Home } from "../home.ts";

/** dsh lays this file over every profile of the home. */
const PATCH_FILE = "cordis.patch.yml";
const RECORDER_PACKAGE = "spanwheel-dsh-recorder";

const isHome = (folder: string): boolean =>
  [PATCH_FILE, "profiles", "settings.yaml"].some((name) => existsSync(join(folder, name))) &&
  !["openclaw.json", ".openclaw"].some((name) => existsSync(join(folder, name)));

/** The named home, else the one that dsh would use, if it exists. */
export const findDshHomes = (named?: string): Home[] =>
  [named === undefined ? dshHome() : expandPath(named)]
    .filter(isHome)
    .map((folder) => ({ host: "dsh", folder, configPath: join(folder, PATCH_FILE) }));

/** What to type to run dsh on this home. */
export const dshCommand = ({ folder }: Home, ...words: string[]): string =>
  `DSH_HOME=${[folder, "dsh", ...words].map(shellWord).join(" ")}`;

/** The commands that take the recorder out of each profile to which `dsh plugin` added it. */
export const handInstallRemovals = (home: Home): string[] =>
  globSync("profiles/*/package.json", { cwd: home.folder })
    .filter((manifest) => readFileSync(join(home.folder, manifest), "utf8").includes(`"${RECORDER_PACKAGE}"`))
    .map((manifest) =>
      dshCommand(home, "plugin", "--profile", basename(dirname(manifest)), "remove", RECORDER_PACKAGE),
    );
