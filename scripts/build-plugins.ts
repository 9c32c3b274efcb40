// Bundles each folder of src/agent/plugins, or those named as arguments, into a self-contained package.
// Hosts install no dependencies for a folder, and OpenClaw enables every plugin of a package at once.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";

process.chdir(join(import.meta.dirname, ".."));
const readManifest = (folder: string): Record<string, unknown> =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const { version, license } = readManifest(".");

/** A plugin that takes its dependencies from a vendor.ts gets them as vendor.js, apart from its own code. */
const separateVendor: Plugin = {
  name: "separate-vendor",
  setup: (bundle) => bundle.onResolve({ filter: /^\.\/vendor\.ts$/ }, () => ({ path: "./vendor.js", external: true })),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : readdirSync("src/agent/plugins")) {
  const [source, target] = [join("src/agent/plugins", name), join("dist/plugins", name)];
  await build({
    entryPoints: [join(source, "index.ts"), join(source, "vendor.ts")].filter(existsSync),
    outdir: target,
    plugins: [separateVendor],
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node22",
    // Bundled CommonJS dependencies load Node's own modules with require.
    banner: {
      js: 'import { createRequire as __require_from } from "node:module";\nconst require = __require_from(import.meta.url);',
    },
  });
  cpSync(join(source, "package"), target, { recursive: true });
  cpSync("LICENSE", join(target, "LICENSE"));
  const manifest = { ...readManifest(target), version, license };
  writeFileSync(join(target, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}
