// Loading 1,900 modules is most of what a command costs, and the suites run hundreds, so they run it as one file.
// The end-to-end tests of the installs run it as it is shipped.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { CLI } from "./command-file.ts";

/** Modules find their threads, schemas and pages from where their sources are. */
const keepPlaces: Plugin = {
  name: "keep-places",
  setup: (bundle) =>
    bundle.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const meta = JSON.stringify({ filename: path, dirname: dirname(path), url: pathToFileURL(path) });
      const source = readFileSync(path, "utf8");
      return {
        contents: path.endsWith("bin.ts") ? source : source.replaceAll("import.meta", `(${meta})`),
        loader: "ts",
      };
    }),
};

export async function setup() {
  await build({
    entryPoints: [join(import.meta.dirname, "../../src/app/cli/bin.ts")],
    outfile: CLI,
    bundle: true,
    platform: "node",
    format: "esm",
    plugins: [keepPlaces],
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
}
