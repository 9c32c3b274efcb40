import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { testFolder } from "../../../agent/plugins/recorder/support/host.ts";
import { spanwheel, spanwheelJson } from "../../../support/cli.ts";
import { makeKey } from "../../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../../support/service.ts";
import { recorderFor } from "./support.ts";

let service: TestService;
let good: string;
let key: string;

beforeAll(async () => {
  service = await startTestService();
  good = await recorderFor(service, "one")("q", "mine", { score: 1 });
  await recorderFor(service, "one")("q", "unscored");
  await recorderFor(service, "two")("q", "theirs", { score: 1 });
  await recorderFor(service, "two")("q", "a line\u2028separator", { score: 1 }, { values: { "user.id": "sms:1" } });
  await service.settled();
  ({ key } = await makeKey(service.store, { scopes: ["read"], agent: "one" }));
});
afterAll(() => service.close());

test("the command writes the file and its manifest, and says what it left out", async () => {
  const folder = testFolder();
  const out = join(folder, "sft.jsonl");
  const { code, stdout } = await spanwheel(["export", "trl-sft", "--agent", "one", "-o", out, "--data", service.data]);

  expect(code).toBe(0);
  expect(stdout).toMatch(/Examples: 1, from 1 of 2 turns.*1 {2}no_reward.*no holdout tasks/s);
  expect(readdirSync(folder).sort()).toEqual(["sft.jsonl", "sft.manifest.json"]);
  expect(JSON.parse(readFileSync(out, "utf8")).trajectory_id).toBe(good);
  expect(statSync(out).mode & 0o077).toBe(0);
  expect(JSON.parse(readFileSync(join(folder, "sft.manifest.json"), "utf8"))).toMatchObject({
    manifest_version: 1,
    filters: { agent: "one", min_reward: 0.8 },
  });
});

test("with --url it takes what the key may see, and the list's filters apply", async () => {
  const out = join(testFolder(), "sft.jsonl");
  const remote = await spanwheelJson(["export", "trl-sft", "-o", out, "--url", service.url, "--key", key]);
  expect([remote.filters.agent, JSON.parse(readFileSync(out, "utf8")).trajectory_id]).toEqual(["one", good]);

  const local = await spanwheelJson(["export", "trl-sft", "-o", out, "--user", "sms:1", "--data", service.data]);
  expect(local).toMatchObject({ filters: { user_id: "sms:1" }, turns_read: 1 });
  expect(JSON.parse(readFileSync(out, "utf8")).completion[0].content).toBe("a line\u2028separator");
});

test("an export that breaks off leaves the earlier file as it was", async () => {
  const folder = testFolder();
  const out = join(folder, "sft.jsonl");
  writeFileSync(out, "earlier");
  const cutting = createServer((_, response) => response.end('{"prompt":[]}\n{"prompt":[]}\n')).listen(0, "127.0.0.1");
  onTestFinished(() => void cutting.close());
  await once(cutting, "listening");
  const { code, stderr } = await spanwheel([
    "export",
    "trl-sft",
    "-o",
    out,
    "--url",
    `http://127.0.0.1:${cutting.address().port}`,
  ]);

  expect([code, stderr]).toEqual([1, expect.stringContaining("broke off")]);
  expect([readdirSync(folder), readFileSync(out, "utf8")]).toEqual([["sft.jsonl"], "earlier"]);
});

test("an export without examples keeps an earlier file and its manifest", async () => {
  const folder = testFolder();
  const out = join(folder, "sft.jsonl");
  writeFileSync(out, "earlier");
  const { code, stdout } = await spanwheel(["export", "trl-sft", "--agent", "onw", "-o", out, "--data", service.data]);

  expect([code, stdout]).toEqual([1, expect.stringContaining("No turn matches")]);
  expect([readdirSync(folder), readFileSync(out, "utf8")]).toEqual([["sft.jsonl"], "earlier"]);
});

test("ATIF goes into an empty folder, a file to a turn, or into JSON Lines", async () => {
  const folder = testFolder();
  const write = (name: string) => spanwheelJson(["export", "atif", "-o", join(folder, name), "--data", service.data]);
  mkdirSync(join(folder, "turns"));
  await write("turns");
  await write("turns.jsonl");

  expect(readdirSync(join(folder, "turns"))).toContain(`${good}.json`);
  expect(readFileSync(join(folder, "turns.jsonl"), "utf8").trim().split("\n")).toHaveLength(4);
  await expect(write("turns")).rejects.toThrow("not an empty folder");
  await expect(write("turn.json")).rejects.toThrow("holds one turn");
});

test("the routes give a bound key its own agent's turns only", async () => {
  const client = clientOf(service.url, key);
  const response = await client.request("/v1/exports/trl-sft");

  expect(response.headers.get("content-type")).toContain("application/x-ndjson");
  expect(JSON.parse(await response.text()).trajectory_id).toBe(good);
  expect(await client.get("/v1/exports/trl-sft/manifest")).toMatchObject({ turns_read: 2, examples: 1 });
  const statusOf = async (path: string) => (await client.request(`/v1/exports/${path}`)).status;
  expect(await statusOf("trl-sft?agent=two")).toBe(403);
  for (const path of ["csv", "atif?min_reward=80", "atif?from=2026-02-01&to=2026-01-01"])
    expect(await statusOf(path)).toBe(400);
});
