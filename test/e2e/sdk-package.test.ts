import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { removeFolder, startTestService, temporaryFolder } from "../support/service.ts";

const ROOT = join(import.meta.dirname, "../..");
const TSC = join(ROOT, "node_modules/.bin/tsc");
const run = promisify(execFile);

test("an application type-checks against the built package and runs on its declared dependencies alone", async () => {
  const [app, service] = [temporaryFolder(), await startTestService()];
  onTestFinished(() => service.close().then(() => removeFolder(app)));
  const installed = join(app, "node_modules/spanwheel");
  await run(TSC, ["-p", join(ROOT, "tsconfig.build.json"), "--outDir", join(installed, "dist")]);
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    const link = join(app, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), link);
  }
  cpSync(join(ROOT, "examples/sdk"), app, { recursive: true });
  writeFileSync(join(app, "package.json"), '{"type":"module"}');
  writeFileSync(
    join(app, "misuse.ts"),
    'import { startSpanwheel } from "spanwheel/sdk";\n// @ts-expect-error\nstartSpanwheel().outcome("fine");\n',
  );

  const flags = "--noEmit --strict --module nodenext --types node --allowImportingTsExtensions".split(" ");
  const errors = await run(TSC, [...flags, "agent.ts", "misuse.ts"], { cwd: app }).catch((error) => error);
  expect(errors.stdout).toBe("");
  await run(process.execPath, ["agent.ts"], {
    cwd: app,
    env: { SPANWHEEL_ENDPOINT: service.url, XDG_STATE_HOME: app },
  });
  await service.settled();
  expect(await service.trajectories()).toMatchObject([
    { agent: "example-sdk", tool_calls: [{}, {}, { exit_code: 3 }] },
  ]);
});
