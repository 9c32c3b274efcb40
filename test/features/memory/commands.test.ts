import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { CLI, spanwheel, spanwheelJson } from "../../support/cli.ts";
import { relocated } from "../../support/location.ts";
import { PASSWORD, signedInOperator } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { BATTERY, CARD, misledDesk } from "./misled-desk.ts";
import { agentOn } from "./support.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
let remote: string[];
beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
  const { key } = await op.call("/v1/keys", { scopes: ["read", "manage"] });
  remote = ["--url", service.url, "--key", key];
});
afterAll(() => service.close());

test("the commands propose a skill from a file, show it for approval, and replay turns against it", async () => {
  const desk = agentOn(service.store, "desk");
  await desk.add("Refunds go back to the card");
  await desk.release();
  await desk.remember("sms:1", "Had a refund in May");
  await desk.record({ input: "I want a refund", user: "sms:1" });
  await desk.record({ input: null });
  const file = join(service.data, "skill.md");
  writeFileSync(file, "\ufeff1. Ask a manager.\r\n2. Pay \x1b[31mit.\r\n");
  const data = ["--data", service.data];
  const skill = await spanwheelJson(["lesson", "add", "desk", "--file", file, "--name", "Big refund", ...data]);
  expect((await spanwheel(["lesson", "release", "desk", ...data])).stdout).toContain(
    `Adds skill big-refund, ${skill.id}\n  │ 1. Ask a manager.\n  │ 2. Pay ␛[31mit.\n`,
  );

  const { items, skipped } = await spanwheelJson(["replay", "desk", ...data]);
  const told = items[0].arms.map(({ arm, lessons, memories }) => [arm, lessons.length, memories.length]);
  expect([skipped, told]).toEqual([
    1,
    [
      ["none", 0, 1],
      ["active", 1, 1],
      ["candidate", 2, 1],
    ],
  ]);
  expect((await op.get("/v1/agents/desk/recalls")).items).toEqual([]);
});

test("lessons are proposed, merged, dismissed and removed on a running service", async () => {
  const lesson = (...args: string[]) => spanwheelJson(["lesson", ...args, ...remote]);
  const { id } = await lesson("add", "far", "Refunds take a week");
  expect((await spanwheel(["lesson", "add", "far", "refunds take a week.", ...remote])).stdout).toContain(
    `${id} already says this`,
  );
  await lesson("dismiss", id);
  expect((await lesson("list", "far", "--status", "dismissed")).items).toMatchObject([{ id }]);
  await lesson("remove", id);
  expect(await spanwheel(["lesson", "show", id, ...remote])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("there is no lesson"),
  });
});

test("a key lists and erases memories, and only an operator changes settings on a running service", async () => {
  await agentOn(service.store, "diary").remember("sms:1", "Owns a cat");
  expect((await spanwheel(["memory", "list", "diary", "--user", "sms:1", ...remote])).stdout).toContain("Owns a cat");
  expect(await spanwheelJson(["memory", "erase", "diary", "--all", ...remote])).toEqual({ erased: 1 });

  const change = ["memory", "settings", "diary", "--set", "namespace=acme"];
  expect((await spanwheel([...change, ...remote])).stderr).toMatch(/signed-in operator/);
  const signIn = ["--url", service.url, "--operator", op.name, "--password-stdin"];
  expect(await spanwheelJson([...change, ...signIn], { input: PASSWORD })).toMatchObject({ namespace: "acme" });
  expect(
    await spanwheelJson(["memory", "settings", "diary", "--set", "max_tokens=5", "--data", service.data]),
  ).toMatchObject({
    namespace: "acme",
    max_tokens: 5,
  });
});

test("a ranker is trained, shown for approval, compared in a replay, and proposed away again", async () => {
  const printed = async (...args: string[]) => (await spanwheel([...args, ...remote])).stdout;
  const desk = await misledDesk(service.store, "ranked", [`\x1b[31m${CARD}`, BATTERY]);
  await desk.serve(60, { fails: (told) => told.some((text) => text.includes(CARD)) });
  const { ranker, comparison } = await spanwheelJson(["ranker", "train", "ranked", "--hold-back", "10", ...remote]);
  expect(comparison).toMatchObject({ turns: 60 - ranker.turns, verdict: "too_little_data" });
  expect(await printed("ranker", "release", "ranked", ranker.id)).toMatch(
    /Ranks with rnk_.*\n {2}│ Leave out “\S+31mRefund a double card charge” \(les_ranked0\) when it shares 1 word/,
  );
  expect(await printed("replay", "ranked")).toContain(`ranks with ${ranker.id}. There is too little data`);
  await desk.release({ lessons: { ranker: ranker.id } });
  expect(await printed("ranker", "release", "ranked", "none")).toContain(`Ends the ranker ${ranker.id}`);
});

test.each(["data", "url"])("a replay that is stopped leaves no rollout for a worker, with --%s", async (agent) => {
  const own = agentOn(service.store, agent);
  await own.release({ prompt: { text: "Be brief." } });
  await own.record({ input: "I want a refund" });
  const place = agent === "url" ? remote : ["--data", service.data];
  const child = spawn(process.execPath, [CLI, ...relocated(["replay", agent, "--run", ...place])], { stdio: "ignore" });
  onTestFinished(() => void child.kill());
  const claim = async (wait_ms: number) => (await op.call(`/v1/agents/${agent}/rollouts/claim`, { wait_ms })).rollout;
  const { id, lease } = await claim(30_000);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([1, null]);
  await expect.poll(async () => (await op.post(`/v1/rollouts/${id}/heartbeat`, { lease })).ok).toBe(false);
  expect(await claim(0)).toBeNull();
});
