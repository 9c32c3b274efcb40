import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../../support/cli.ts";
import { makeKey } from "../../../support/operator.ts";
import { startTestService } from "../../../support/service.ts";
import { fileWith, fixture, folderWith, openClawHome } from "./support.ts";

test("imports beside a running service, under the name that the home's recorder has", async () => {
  const service = await startTestService();
  onTestFinished(() => service.close());
  const { home } = openClawHome();
  const config = "{ plugins: { entries: { 'spanwheel-recorder': { config: { agent: 'office' } } } } }";
  writeFileSync(join(home, "openclaw.json"), config);
  expect(
    await spanwheelJson(["import", home, fixture("collector/traces.jsonl"), "--data", service.data]),
  ).toMatchObject({
    dry_run: false,
    read: [
      { format: "otlp", new_spans: 4 },
      { format: "openclaw", sources: 11, new_turns: 19 },
    ],
    problem_count: 0,
  });
  const { items } = await service.get("/v1/stats/tools?agent=office");
  expect(items.find(({ name }) => name === "exec")).toMatchObject({ ok: 2, failed: 7, unknown: 2 });
  expect(await service.trajectories(`trace_id=${"a1".repeat(16)}`)).toMatchObject([{ complete: true }]);
});

test("with --url it needs a key that manages every agent, and stores nothing twice", async () => {
  const service = await startTestService();
  onTestFinished(() => service.close());
  const importWith = async (request: object) => {
    const { key } = await makeKey(service.store, request);
    return spanwheelJson(["import", fixture("flywheel"), "--url", service.url, "--key", key]);
  };
  await expect(importWith({ scopes: ["ingest", "read"] })).rejects.toThrow('lacks the scope "manage"');
  await expect(importWith({ scopes: ["manage"], agent: "one" })).rejects.toThrow("bound to one");
  expect((await importWith({ scopes: ["manage"] })).read).toMatchObject([{ sources: 2, new_turns: 2 }]);
  expect((await importWith({ scopes: ["manage"] })).read).toMatchObject([{ sources: 2, new_spans: 0 }]);
});

test("its report ends with what is going wrong", async () => {
  const messages = [
    { role: "user", content: "Refund it" },
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "refund" } }] },
    { role: "tool", tool_call_id: "1", content: "Error: card expired" },
  ];
  const file = fileWith(JSON.stringify({ messages, created: "2026-03-01" }));
  const { code, stdout } = await spanwheel(["import", file, "--agent", "shop", "--data", folderWith()]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Chat logs +1 +3 +3 +1\n.*from 2026-03-01/)]);
  expect(stdout).toMatch(/shop +1 +refund: card expired\n\n.*findings show ID\n$/);
});

test("a dry run stores nothing, and whatever was not read is named and fails the command", async () => {
  const folder = folderWith({ "a\x1b[2J/turns.jsonl": '{"kind":"task","text":"Go"}\noops\n' });
  const data = join(folder, "data");
  const { code, stdout } = await spanwheel(["import", folder, join(folder, "typo"), "--dry-run", "--data", data]);
  expect([code, existsSync(data)]).toEqual([1, false]);
  expect(stdout).toMatch(/Agent Flywheel turns +1 +1 +1\n/);
  expect(stdout).toContain("typo: no such file or folder");
  expect(stdout).toContain("a␛[2J/turns.jsonl:2: not valid JSON");
});
