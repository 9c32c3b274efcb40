import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { readLoopSettings } from "../../../src/features/loop/index.ts";
import { hashSecret } from "../../../src/lib/random-secret.ts";
import { databaseFile } from "../../../src/storage/index.ts";
import { unpackStore } from "../../storage/kept-stores.ts";
import { spanwheelJson } from "../../support/cli.ts";
import { locationOf } from "../../support/location.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf, removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";
import { ORDER } from "./rollouts/support.ts";

const LATER = Date.now() + 3_600_000;

/** Adds rows as 0.1.0 wrote them to the store that it left. */
function leavePendingWork(data: string) {
  unpackStore("0.1.0", data);
  using db = new DatabaseSync(databaseFile(data));
  function insert(table: string, row: object) {
    const names = Object.keys(row);
    db.prepare(`insert into ${table} (${names}) values (${names.map((name) => `:${name}`)})`).run({ ...row });
  }
  const cycle = { agent: "a", started_by: "cli:test", started_at: 1, evidence: "e" };
  insert("cycles", { ...cycle, id: "cyc_orphan", holder: "dead", locked_until: 2 });
  insert("cycles", { ...cycle, id: "cyc_held", agent: "b", holder: "alive", locked_until: LATER });
  const rollouts = {
    reported: { state: "reported", report: '{"output":"done"}' },
    excluded: { state: "excluded", reason: "no such model", lease_hash: null },
    held: { state: "leased", expires_at: LATER, lease_ms: 60_000, renewable_until: LATER },
    expired: { state: "leased", expires_at: 2 },
    queued: { state: "queued", attempts: 0, lease_hash: null },
  };
  const order = { ...ORDER, task: { id: "t", input: "ask" } };
  insert("settings", { name: "loop:a", value: '{"repeats":2,"required_gates":["held_out","cost"]}' });
  const rollout = { agent: "a", campaign_id: "cyc_orphan", request: JSON.stringify(order), attempts: 1, queued_at: 1 };
  for (const [id, row] of Object.entries(rollouts))
    insert("rollouts", { ...rollout, id, cell_key: id, lease_hash: hashSecret(id), ...row });
  insert("judge_attempts", { trajectory_id: "turn", retry_at: LATER, pause_ms: 2_400_000 });
}

test("open cycles, rollouts, leases, settings and the judge's pauses of a 0.1.0 store carry on", async () => {
  const data = temporaryFolder();
  leavePendingWork(data);
  const { databaseUrl } = locationOf(data);
  if (databaseUrl) await spanwheelJson(["migrate", "--data", data, "--database-url", databaseUrl]);
  const { url, store, close } = await startTestService({ data, background: false });
  onTestFinished(() => close().then(() => removeFolder(data)));
  const worker = clientOf(url, (await makeKey(store, { scopes: ["worker"] })).key);
  const claim = async () => (await worker.call("/v1/agents/a/rollouts/claim", {})).rollout;
  const report = async (id: string) =>
    (await worker.post(`/v1/rollouts/${id}/report`, { lease: id, output: "new" })).status;

  expect([await claim(), await claim(), await claim()]).toMatchObject([
    { id: "expired", attempt: 2 },
    { id: "queued", attempt: 1, task: { history: [] } },
    null,
  ]);
  expect([await report("held"), await report("reported"), await report("expired")]).toEqual([200, 200, 409]);
  expect(await Promise.all(["held", "reported", "excluded"].map(store.rollouts.get))).toMatchObject([
    { state: "reported", report: { output: "new" } },
    { state: "reported", report: { output: "done" } },
    { state: "excluded", reason: "no such model" },
  ]);
  expect([await store.cycles.unheld(), await store.cycles.hold({ id: "cyc_held", holder: "alive" })]).toEqual([
    ["cyc_orphan"],
    true,
  ]);
  expect(await readLoopSettings(store.settings, "a")).toMatchObject({
    repeats: 2,
    required_gates: ["held_out", "cost", "regression"],
  });
  expect(await store.judgeQueue.get("turn")).toMatchObject({ attempts: 2, due_at: LATER });
});
