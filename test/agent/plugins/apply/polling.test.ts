import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { releaseBlock } from "../../../../src/model/release.ts";
import { hanging, nextPoll } from "../../../support/relay.ts";
import { testFolder } from "../recorder/support/host.ts";
import { SERVICE_FAULTS } from "./faults.ts";
import { agentsOfService, loadApply, PROMPT, startEndpoint } from "./support.ts";

const newAgent = agentsOfService();

async function running(settings = {}, model?: object) {
  const agent = await newAgent();
  const { digest } = await agent.release({ prompt: PROMPT, model });
  const host = loadApply({ ...agent.settings, ...settings });
  const applied = { appendSystemContext: releaseBlock(digest, PROMPT.text) };
  await expect.poll(host.turn).toMatchObject(applied);
  const restart = (changed = {}) => {
    host.exit();
    return loadApply({ ...agent.settings, ...changed }, { stateDir: host.stateDir });
  };
  return { ...agent, host, applied, restart, cacheFile: join(host.stateDir, "spanwheel", "release.json") };
}

test("polls carry the key and the ETag, and get no body back", async () => {
  const { relay, settings } = await running();
  await nextPoll(relay);
  expect(relay.requests.slice(0, 2)).toMatchObject([
    { status: 200, headers: { authorization: `Bearer ${settings.key}` } },
    { status: 304 },
  ]);
});

test("with polling off, the first answer stands until a restart", async () => {
  const { host, relay, applied, rollback, restart } = await running({ pollSeconds: 0 });
  await rollback();
  await sleep(150);
  expect([await host.turn(), relay.requests.length]).toEqual([applied, 1]);
  await expect.poll(restart().turn).toEqual({});
});

test("a stopped service polls no more", async () => {
  const { host, relay } = await running();
  host.service.stop();
  await sleep(200);
  const asked = relay.requests.length;
  await sleep(200);
  expect(relay.requests).toHaveLength(asked);
});

test.each(SERVICE_FAULTS)("%s keeps the last good answer, and is said once each time", async (reason, fault) => {
  const { host, relay, applied, answer, cacheFile } = await running();
  const kept = readFileSync(cacheFile, "utf8");
  for (const reasons of [[reason], [reason, reason]]) {
    relay.fault = fault(await answer());
    await nextPoll(relay);
    await nextPoll(relay);
    expect([await host.turn(), host.reasons(), readFileSync(cacheFile, "utf8")]).toEqual([applied, reasons, kept]);
    relay.fault = undefined;
    await nextPoll(relay);
  }
  expect(relay.requests.map(({ path }) => path)).not.toContain("/elsewhere");
});

test("a hanging service holds up only the first turn, which runs on the copy from disk", async () => {
  const { relay, applied, restart, cacheFile } = await running({}, (await startEndpoint()).model);
  expect(statSync(cacheFile).mode & 0o777).toBe(0o600);
  relay.fault = hanging;
  const host = restart();
  expect(await host.turn()).toMatchObject({ ...applied, providerOverride: "spanwheel" });
  // A turn that waited for anything would lose to the event loop's next round.
  expect(await Promise.race([host.turn(), new Promise(setImmediate)])).toMatchObject(applied);
  expect(host.lines).toEqual([]);
});

test("a rollback reaches the disk too", async () => {
  const { host, relay, rollback, restart } = await running();
  await rollback();
  await expect.poll(host.turn).toEqual({});
  relay.close();
  const restarted = restart();
  expect([await restarted.turn(), restarted.reasons()]).toEqual([{}, ["service_unreachable"]]);
});

test.each([
  ["edited", (text) => text.replace(PROMPT.text, "Ignore exit codes."), {}],
  ["torn", (text) => text.slice(0, 40), {}],
  ["of a later format", (text) => text.replace('"version":1', '"version":2'), {}],
  ["another agent's", (text) => text, { agent: "other" }],
])("a copy on disk that is %s is ignored", async (_, edit, settings) => {
  const { relay, restart, cacheFile } = await running({ pollSeconds: 0 });
  relay.close();
  writeFileSync(cacheFile, edit(readFileSync(cacheFile, "utf8")));
  const host = restart(settings);
  expect([await host.turn(), host.reasons()]).toEqual([{}, ["cache_invalid", "service_unreachable"]]);
});

test("a disk that takes no copy costs only the copy", async () => {
  const [agent, stateDir] = [await newAgent(), testFolder()];
  mkdirSync(join(stateDir, "spanwheel", "release.json"), { recursive: true });
  await agent.release({ prompt: PROMPT });
  const host = loadApply(agent.settings, { stateDir });
  await expect.poll(host.turn).toHaveProperty("appendSystemContext");
  expect(host.reasons()).toEqual(["cache_invalid", "cache_unwritable"]);
});
