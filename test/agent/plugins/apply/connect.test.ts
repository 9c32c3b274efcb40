import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { spanwheelJson } from "../../../support/cli.ts";
import { signedInOperator } from "../../../support/operator.ts";
import { clientOf, startTestService } from "../../../support/service.ts";
import { testFolder } from "../recorder/support/host.ts";
import { loadApply, PROMPT } from "./support.ts";

const ID = "spanwheel-apply";

function homeWith(config: object, data = testFolder()) {
  const home = testFolder();
  const path = join(home, "openclaw.json");
  writeFileSync(path, JSON.stringify(config));
  return {
    installed: join(home, "extensions", ID),
    entry: () => JSON.parse(readFileSync(path, "utf8")).plugins.entries[ID],
    run: (...args: string[]) => spanwheelJson([...args, "--home", home, "--data", data]),
  };
}

test("--apply installs a package that works on its own, with a key for this agent's release only", async () => {
  const service = await startTestService();
  onTestFinished(() => service.close());
  const operator = await signedInOperator(service.url, service.store);
  await operator.approve(await operator.propose("support", { prompt: PROMPT }));
  const { run, entry, installed } = homeWith({}, service.data);

  await run("connect", "openclaw", "--url", service.url, "--agent", "support");
  expect([entry(), existsSync(installed)]).toEqual([undefined, false]);
  const { notes } = await run("connect", "openclaw", "--apply");
  expect(notes).toContain("Approved releases go to OpenClaw's agent main.");
  expect(entry()).toMatchObject({ enabled: true, hooks: { allowConversationAccess: true } });

  const code = join(installed, "index.js");
  expect(readFileSync(code, "utf8")).not.toMatch(/opentelemetry|node_modules/);
  const host = loadApply(entry().config, { plugin: (await import(pathToFileURL(code).href)).default });
  await expect.poll(host.turn).toEqual({ appendSystemContext: expect.stringContaining(PROMPT.text) });

  const { request } = clientOf(service.url, entry().config.key);
  const paths = ["/v1/agents/support/release", "/v1/agents/other/release", "/v1/trajectories"];
  expect(await Promise.all(paths.map(async (path) => (await request(path)).status))).toEqual([200, 403, 403]);
  await run("disconnect", "openclaw");
  expect([existsSync(installed), (await request(paths[0])).status]).toEqual([false, 401]);
});

test.each([
  [["--agent", "support"], /no agent support; its agents are main, ops\. Nothing is applied until .*hostAgent/],
  [["--offline"], /applies nothing until/],
  [["--key", "swk_given"], /--scope ingest,agent/],
])("%s gets a note on what would keep releases from applying", async (flags, note) => {
  const { run } = homeWith({ agents: { entries: { main: {}, ops: {} } } });
  const { notes } = await run("connect", "openclaw", "--apply", "--dry-run", ...flags);
  expect(notes).toContainEqual(expect.stringMatching(note));
});
