import { expect, test, vi } from "vitest";
import { newId } from "../../../../src/lib/ids.ts";
import { START_MS } from "../../../support/spans.ts";
import { configure, record, scriptedEndpoint, turn } from "../../feedback/turns.ts";
import {
  agentsOfReplicas,
  CYCLE_LEASE_MS,
  judgeNext,
  measuringCycle,
  ORDER,
  openDueCycles,
  runCycles,
  skipAhead,
} from "./support.ts";

const newAgent = agentsOfReplicas();
const FAILED = { status: "failed", note: "", release_id: null, result: null } as const;
const onEach = <T>(stores, act: (store) => Promise<T>) => Promise.all([...stores, ...stores, ...stores].map(act));

async function scheduled() {
  using model = await scriptedEndpoint(() => 500);
  const made = await newAgent();
  await configure(made.service, made.agent, { model: model.endpoint, interval_minutes: 60 });
  await made.store.releases.noteFetch(made.agent);
  return made;
}

test("replicas that find a cycle due open one, and one of them gets its lease", async () => {
  const { agent, store, stores } = await scheduled();
  await onEach(stores, openDueCycles);
  const cycles = await store.cycles.list(agent, 10);
  expect(cycles).toHaveLength(1);
  const winners = async () =>
    (await onEach(stores, (replica) => replica.cycles.hold({ id: cycles[0].id, holder: newId("run") }))).filter(
      Boolean,
    );
  expect([await winners(), await winners()]).toEqual([[true], []]);
  skipAhead(CYCLE_LEASE_MS + 1);
  expect(await winners()).toEqual([true]);
});

test("a slow replica opens no second cycle after another has opened and ended the one that was due", async () => {
  const { agent, stores } = await scheduled();
  const [quick, slow] = stores;
  async function open(...args) {
    await openDueCycles(quick);
    await quick.cycles.end((await quick.cycles.list(agent, 1))[0].id, FAILED);
    return slow.cycles.open(...args);
  }
  await openDueCycles({ ...slow, cycles: { ...slow.cycles, open } });
  expect(await quick.cycles.list(agent, 10)).toHaveLength(1);
});

test("a holder that slept past its lease can neither write nor end the cycle", async () => {
  const { agent, stores, managers } = await newAgent();
  const [{ cycles: asleep }, { cycles: awake }] = stores;
  const { id } = await measuringCycle(managers[0], agent);
  await asleep.hold({ id, holder: "asleep" });
  skipAhead(CYCLE_LEASE_MS + 1);
  await awake.hold({ id, holder: "awake" });
  const ledger = (cycles, holder: string) => cycles.storage("agent", agent, { id, holder });
  await ledger(awake, "awake").set("ledger", ["new"]);
  await expect(ledger(asleep, "asleep").set("ledger", ["old"])).rejects.toThrow(/another process/);
  expect([await asleep.end(id, FAILED, { holder: "asleep" }), await ledger(awake, "awake").get("ledger")]).toEqual([
    false,
    ["new"],
  ]);
});

test("a cycle that is cancelled on another replica leaves no rollout behind, and its leases are lost", async () => {
  const { agent, service, stores, managers, claim, tell } = await newAgent();
  await configure(service, agent, { timeout_seconds: 90 });
  const cycle = await measuringCycle(managers[0], agent);
  runCycles(stores[0]);
  const held = await claim({ wait_ms: 10_000 });
  expect(held.timeout_ms).toBe(90_000);
  await managers[1].call(`/v1/cycles/${cycle.id}/cancel`, {});
  expect([
    await stores[0].rollouts.enqueue({ agent, campaignId: cycle.id, key: "late" }, ORDER),
    await claim(),
    await tell(held, "heartbeat"),
    (await stores[0].cycles.get(cycle.id)).ending.status,
  ]).toEqual([undefined, null, 404, "cancelled"]);
});

test("asking to measure a release while another cycle is open is refused, not answered with that cycle", async () => {
  const { agent, managers } = await scheduled();
  await managers[0].call(`/v1/agents/${agent}/cycles`, {});
  await expect(measuringCycle(managers[1], agent)).rejects.toThrow(/is still open/);
});

test("replicas ask the judge about a turn once, and share the pause after it fails", async () => {
  const { agent, service, client, stores } = await newAgent();
  using model = await scriptedEndpoint(() => "no verdict");
  await record({ ...service, ...client }, turn(agent));
  await configure(service, agent, { judge: model.endpoint, judge_production: true });
  const callsAt = async (minutes: number) => {
    vi.useFakeTimers({ toFake: ["Date"], now: START_MS + minutes * 60_000 });
    await onEach(stores, judgeNext);
    return model.requests.length;
  };
  expect([await callsAt(5), await callsAt(14), await callsAt(15), await callsAt(54), await callsAt(55)]).toEqual([
    1, 1, 2, 2, 3,
  ]);
});
