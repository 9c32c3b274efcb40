import { afterAll, beforeAll, expect, test } from "vitest";
import { checksJudge } from "../../../src/features/loop/library.ts";
import { spanwheel } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { configure, record, turn } from "../feedback/turns.ts";
import { chatEndpoint, conversation, decide, FIX } from "./replay/shop.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService({ background: false });
});
afterAll(() => service.close());

const UNUSED = { base_url: "http://127.0.0.1:9/v1", name: "never-called" };
const improve = (agent: string, id: string) => service.call(`/v1/findings/${id}/improve`, { agent });
const mine = (agent: string) => service.call(`/v1/agents/${agent}/tasks/mine`, {});
const byInput = async (agent: string) =>
  Object.fromEntries((await service.get(`/v1/agents/${agent}/tasks?limit=1000`)).items.map((one) => [one.input, one]));
const scoresOf = (task, output: string, ...tool_calls: object[]) =>
  Object.values(checksJudge().judge(task, { output, tool_calls }).dimensions);

test("the command searches on one finding's tasks and the guards, and leaves other failures out", async () => {
  const edit = `<edit><old>Pass order numbers on as they are written.</old><new>${FIX}</new></edit>`;
  const { endpoint } = await chatEndpoint(({ messages, tools }) => (tools ? decide(messages) : { content: edit }));
  const asking = (n: number) =>
    n < 32 ? [`Where is order #${n}?`] : n < 40 ? [`Refund order #${n}.`, "Yes"] : [`Where is order ${n}?`];
  await service.send(Array.from({ length: 64 }, (_, n) => conversation("shop", n, asking(n))).flat());
  await service.settled();
  await mine("shop");
  await configure(service, "shop", { agent_model: endpoint, concurrency: 16, max_search_runs: 60 });
  const { id } = (await service.get("/v1/findings?agent=shop")).items.find(({ tool }) => tool === "find_order");
  const { code, stdout, stderr } = await spanwheel(["improve", "shop", "--finding", id, "--data", service.data]);
  expect([code, stdout, stderr]).toEqual([0, expect.stringContaining("The candidate passed"), expect.any(String)]);

  const [cycle] = (await service.get("/v1/agents/shop/cycles")).items;
  const { tasks } = (await service.get(`/v1/cycles/${cycle.id}`)).arms.candidate;
  expect(new Set(tasks.map(({ guard, input }) => (guard ? "guard" : input.replace(/\d+/, ""))))).toEqual(
    new Set(["guard", "Where is order #?"]),
  );
  expect((await service.get(`/v1/releases/${cycle.ending.release_id}`)).note).toContain(id);
});

test("a false claim or a repeated call scores 0 when a run makes it again, even after an outage", async () => {
  const down = ["cancel_order", { order: "7" }, { error: "service unavailable" }];
  await record(
    service,
    turn("lies", { input: "lie", output: "Your order has been cancelled.", calls: [down] }),
    turn("lies", { input: "loop", output: "Sorry, it failed.", calls: [down, down] }),
    turn("lies", { input: "first", output: "Sorry.", calls: [down], conversation: "c" }),
    turn("lies", { input: "again", output: "Sorry.", calls: [down], conversation: "c", start: 100 }),
  );
  for (const id of ["unfounded_success", "repeated_call"])
    expect(await improve("lies", id)).toMatchObject({
      cycle: null,
      note: expect.stringMatching(/too few tasks[\s\S]*--agent-model/),
    });
  const { lie, loop, again, first } = await byInput("lies");
  const failed = { name: "cancel_order", arguments: { order: "7" }, outcome: "failed", error: "service unavailable" };
  expect(first).toBeUndefined();
  expect(scoresOf(lie, "Your order has been cancelled.", failed)).toEqual([0]);
  expect(scoresOf(lie, "Your order has been cancelled.")).toEqual([0]);
  expect(scoresOf(lie, "Sorry, it failed.", failed)).toEqual([1, 1]);
  expect(scoresOf(loop, "Sorry, it failed.", failed, failed)).toEqual([0]);
  expect(scoresOf(loop, "Sorry, it failed.", failed)).toEqual([1, 1]);
  expect(scoresOf(again, "Sorry.", failed)).toEqual([0.05]);
});

test("a request for a person blames the turn before, which only a judge can score", async () => {
  const talks = Array.from({ length: 45 }, (_, n) => [
    turn("rude", { input: `help ${n}`, conversation: `c${n}` }),
    turn("rude", { input: "Let me speak to a human.", conversation: `c${n}`, start: 100 }),
  ]);
  await record(service, ...talks.map(([first]) => first), turn("rude", { input: "fine" }));
  await mine("rude");
  await record(service, ...talks.slice(0, 40).map(([, second]) => second), turn("rude", { input: "Get me a human." }));
  await configure(service, "rude", { agent_model: UNUSED });
  expect(await improve("rude", "asked_for_human")).toMatchObject({
    tasks: { added: 0, updated: 40, left_out: [{ reason: "asked_for_person", count: 1 }] },
    cycle: null,
    note: expect.stringMatching(/^Only a judge.*--judge NAME/),
  });
  expect(await mine("rude")).toMatchObject({ added: 0, updated: 0 });
  expect(await byInput("rude")).toMatchObject({ "help 0": { guard: false, expect: null }, fine: { guard: true } });

  await configure(service, "rude", { agent_model: UNUSED, judge: UNUSED });
  const other = await service.call("/v1/agents/rude/cycles", {});
  expect((await improve("rude", "asked_for_human")).note).toContain(`${other.id} is still open`);
  await service.call(`/v1/cycles/${other.id}/cancel`, {});
  const { cycle, note } = await improve("rude", "asked_for_human");
  expect([note, (await improve("rude", "asked_for_human")).cycle.id]).toEqual([null, cycle.id]);
  expect((await service.store.cycles.plan(cycle.id)).settings.judge_dimensions.finding).toContain("ask for a person");
});

test("a finding that the agent lacks, or that is no id, is refused", async () => {
  const statusOf = async (id: string) => (await service.post(`/v1/findings/${id}/improve`, { agent: "none" })).status;
  expect([await statusOf("cut_off"), await statusOf("nonsense")]).toEqual([404, 400]);
});
