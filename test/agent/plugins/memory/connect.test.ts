import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildProgram } from "../../../../src/app/index.ts";
import { testFolder } from "../recorder/support/host.ts";
import { agentsOfService, loadMemory } from "./support.ts";

const ID = "spanwheel-memory";
const newAgent = agentsOfService();

function homeWith(config: object) {
  const folder = testFolder();
  const configPath = join(folder, "openclaw.json");
  writeFileSync(configPath, JSON.stringify(config));
  return { folder, configPath };
}

test("--memory installs a package that works on its own, and disconnect takes it and its key away", async () => {
  const { service, agent } = await newAgent();
  const { folder, configPath } = homeWith({});
  const output = vi.spyOn(console, "log").mockReturnValue();
  onTestFinished(() => output.mockRestore());
  const run = (command: string, ...flags: string[]) =>
    buildProgram().parseAsync([command, "openclaw", ...flags, "--home", folder, "--data", service.data], {
      from: "user",
    });
  const settings = () => JSON.parse(readFileSync(configPath, "utf8")).plugins.entries[ID].config;
  const installed = join(folder, "extensions", ID);

  await expect(run("connect", "--single-user")).rejects.toThrow("Add --memory");
  await run("connect", "--memory", "--single-user", "--url", service.url, "--agent", agent);
  await run("connect");
  expect(output).toHaveBeenLastCalledWith(expect.stringMatching(/Nothing to change.*Single user/s));

  const code = join(installed, "index.js");
  expect(readFileSync(code, "utf8")).not.toMatch(/opentelemetry|node_modules/);
  const host = loadMemory(settings(), { plugin: (await import(pathToFileURL(code).href)).default });
  const turn = await host.turn("hello");
  const { contracts, toolMetadata } = JSON.parse(readFileSync(join(installed, "openclaw.plugin.json"), "utf8"));
  expect([contracts.tools, Object.keys(toolMetadata)]).toEqual([turn.tools, turn.tools]);
  expect(await turn.call("remember", { content: "Likes tea." })).toMatchObject({ status: "ok" });

  await run("connect", "--no-single-user");
  expect(settings().singleUser).toBe(false);
  await run("disconnect");
  expect([existsSync(installed), JSON.parse(readFileSync(configPath, "utf8"))]).toEqual([false, {}]);
  expect((await turn.call("list_memories")).text).toContain("service_unauthorized");
});

test.each([
  [{}, /memories are not: .*--single-user.*session\.dmScope per-channel-peer/],
  [{ session: { dmScope: "per-peer" } }, /memories are not/],
  [{ session: { dmScope: "per-channel-peer", scope: "global" } }, /memories are not: .*session\.scope per-sender/],
  [{ session: { dmScope: "per-channel-peer" } }, /^Each sender has memories of their own[^\n]*$/],
  [{ agents: { entries: { one: {}, two: {} } } }, /Nothing is recalled until .*hostAgent/],
  [{ tools: { allow: ["exec"] } }, /once tools\.allow lists spanwheel-memory/],
  [{ tools: { profile: "minimal" } }, /once tools\.alsoAllow lists spanwheel-memory/],
])("a host with %j gets a note on what will be remembered", async (host, note) => {
  const { folder } = homeWith({ ...host, plugins: { entries: { [ID]: { config: { key: "swk_1" } } } } });
  const output = vi.spyOn(console, "log").mockReturnValue();
  onTestFinished(() => output.mockRestore());
  const flags = ["--agent", "support", "--content", "--dry-run", "--json", "--home", folder, "--data", testFolder()];
  await buildProgram().parseAsync(["connect", "openclaw", ...flags], { from: "user" });
  expect(JSON.parse(output.mock.lastCall[0]).notes.join("\n")).toMatch(note);
});
