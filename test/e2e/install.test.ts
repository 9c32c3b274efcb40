// Installs the package as a user would, with its dependencies from the registry, and uses it from there.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { PLUGINS } from "../../src/features/connect/index.ts";
import { clientOf, removeFolder, temporaryFolder } from "../support/service.ts";
import { result, trace } from "../support/spans.ts";
import { installHost } from "./support/hosts.ts";

const ROOT = join(import.meta.dirname, "../..");
const OLD_NODE = "20.19.0";
const oldNode = () => installHost("node", { node: OLD_NODE }, ["--ignore-scripts=false"]);
const folder = temporaryFolder();
const repository = join(folder, "repository");

/** Without what `npm run` adds, through which a missing dependency would be found in this checkout. */
function environment(node = process.execPath) {
  const path = (process.env.PATH ?? "").split(delimiter).filter((entry) => !entry.includes("node_modules"));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(lifecycle|package|config_local_prefix)|INIT_CWD|NODE_(ENV|PATH))/.test(name),
  );
  const quiet = { npm_config_audit: "false", npm_config_fund: "false", npm_config_update_notifier: "false" };
  return {
    ...Object.fromEntries(inherited),
    ...quiet,
    npm_config_prefer_offline: "true",
    PATH: [dirname(node), ...path].join(delimiter),
  };
}

const run = async (cwd: string, command: string, args: string[], node?: string) =>
  (await promisify(execFile)(command, args, { cwd, env: environment(node) })).stdout;

/** What a commit of the working tree would hold: no build and no dependencies. */
beforeAll(async () => {
  const files = (await run(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])).split("\0");
  for (const file of files)
    if (file && file !== "node_modules" && existsSync(join(ROOT, file)))
      cpSync(join(ROOT, file), join(repository, file));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-qm", "Test"]])
    await run(repository, "git", args);
});
afterAll(() => removeFolder(folder));

async function packed() {
  await run(repository, "npm", ["pack", "--pack-destination", folder]);
  return join(folder, `spanwheel-${manifest.version}.tgz`);
}

describe.each([
  ["npm pack", packed],
  ["a git URL", () => `git+${pathToFileURL(repository)}`],
])("installed from %s", (name, source) => {
  const app = join(folder, name);
  const command = join(app, "node_modules/.bin/spanwheel");
  const data = ["--data", join(app, "data")];

  beforeAll(async () => {
    mkdirSync(app);
    // The harder case: a git install builds the package, and has to find a Node that can.
    await run(app, "npm", ["install", "--prefix", app, await source()], oldNode());
  });

  test("serve has its UI and rebuilds a turn", async () => {
    const child = spawn(command, ["serve", "--json", "--port", "0", "--grpc-port", "0", ...data], {
      cwd: app,
      env: environment(),
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(child, "exit");
    try {
      const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
      const service = clientOf(JSON.parse(line).url);
      const page = await (await service.request("/")).text();
      const assets = [...page.matchAll(/"(\/assets\/[^"]+)"/g)].map(([, path]) => path);
      expect(assets).toEqual(expect.arrayContaining([expect.stringMatching(/\.js$/), expect.stringMatching(/\.css$/)]));
      for (const path of assets) expect((await service.request(path)).status, path).toBe(200);

      const { agent, tool } = trace();
      await service.send([agent(1, null), tool(2, 1, "exec", result({ exit_code: 3 }))]);
      expect(await service.trajectories()).toMatchObject([{ tool_calls: [{ outcome: "failed" }] }]);
    } finally {
      child.kill();
    }
    expect(await exited).toEqual([0, null]);
  });

  test("the demo's agents play, and end with the command even when it is killed", async () => {
    const child = spawn(command, ["demo", "--json", "--port", "0", "--grpc-port", "0", ...data], {
      cwd: app,
      env: environment(),
      stdio: ["ignore", "pipe", "inherit"],
    });
    // The agents share its output, which closes only when they are gone too.
    const closed = once(child, "close");
    try {
      const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
      const { url, key } = JSON.parse(line);
      const { items } = await clientOf(url, key).get("/v1/agents");
      expect(items.map(({ agent }) => agent).sort()).toEqual(["build-watch", "support"]);
    } finally {
      child.kill("SIGKILL");
    }
    expect(await closed).toEqual([null, "SIGKILL"]);
  });

  test.each(PLUGINS.openclaw)("connect installs $id, which loads with nothing beside it", async ({ id, flag }) => {
    const home = join(folder, `${id} from ${name}`);
    mkdirSync(home);
    writeFileSync(join(home, "openclaw.json"), "{}");
    await run(app, command, ["connect", "openclaw", "--home", home, ...(flag ? [`--${flag.name}`] : []), ...data]);
    const plugin = join(home, "extensions", id);
    expect(JSON.parse(readFileSync(join(plugin, "openclaw.plugin.json"), "utf8")).id).toBe(id);
    expect(await run(plugin, "node", ["-e", "import('./index.js').then((m) => console.log(m.default.id))"])).toBe(
      `${id}\n`,
    );
  });

  test("the libraries load", async () => {
    const script = `import { startSpanwheel } from "spanwheel/sdk"; import { comparePaired } from "spanwheel/loop";
      console.log(typeof startSpanwheel, comparePaired([], 0.05).verdict)`;
    expect(await run(app, "node", ["--input-type=module", "-e", script])).toBe("function inconclusive\n");
  });

  test("on an old Node the command says which one it needs", async () => {
    await expect(run(app, command, ["serve", ...data], oldNode())).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(
        new RegExp(
          `^spanwheel needs Node ${manifest.engines.node.slice(2)} or later; this is Node ${OLD_NODE}\\.[^\\n]*\\n$`,
        ),
      ),
    });
  });
});
