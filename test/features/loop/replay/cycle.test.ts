import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { spanwheel } from "../../../support/cli.ts";
import { makeKey, signedInOperator } from "../../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../../support/service.ts";
import { configure, record, turn } from "../../feedback/turns.ts";
import { runCycles } from "../rollouts/support.ts";
import { chatEndpoint, decide, FIX, OWN_PROMPT, recordShop, serve } from "./shop.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
beforeAll(async () => {
  service = await startTestService({ background: false });
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());
afterEach(() => void vi.unstubAllEnvs());

async function shop(agent: string, settings: object, customers?: number) {
  await recordShop(service, agent, customers);
  await op.call(`/v1/agents/${agent}/tasks/mine`, {});
  await configure(service, agent, { concurrency: 16, ...settings });
}

async function start(agent: string, proposal: object = { prompt: { text: FIX } }) {
  const { id } = await op.propose(agent, proposal);
  return op.call(`/v1/agents/${agent}/cycles`, { candidate: id });
}

async function ended({ id }: { id: string }) {
  const stop = runCycles(service.store);
  await expect.poll(async () => (await service.store.cycles.get(id))?.ending, { timeout: 50_000 }).not.toBeNull();
  await stop();
  return op.get(`/v1/cycles/${id}`);
}

test("two commands go from spans to a verdict on an edit of the agent's own prompt, with no worker", async () => {
  const edit = `<edit><old>Pass order numbers on as they are written.</old><new>${FIX}</new></edit>`;
  const { endpoint, requests } = await chatEndpoint(({ messages, tools }) =>
    tools ? decide(messages) : { content: edit },
  );
  await recordShop(service, "two");
  const data = ["--data", service.data];
  await spanwheel(["improve-settings", "two", "--agent-model", "m", "--agent-model-url", endpoint.base_url, ...data]);
  const { code, stdout, stderr } = await spanwheel(["improve", "two", ...data]);

  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(
      /│ -Pass order numbers on as.*\n.*│ \+Give tools only[\s\S]*regression \(required\) +pass[\s\S]*Better on \d+, such as:\n.*\n +before: .* failed: Error: no order #[\s\S]*The candidate passed/,
    ),
  ]);
  const announced = Number(/Replay on m will make about (\d+) model calls/.exec(stderr)?.[1]);
  expect(requests.length / announced).toSatisfy((ratio) => ratio > 0.5 && ratio < 1.5);
  const [{ prompt }] = (await op.get("/v1/agents/two/status")).candidates;
  expect(prompt).toEqual({ mode: "replace", text: `You serve a shop's customers.\n${FIX}` });

  const reflection = JSON.parse(requests.find(({ tools }) => !tools).messages[1].content);
  expect(reflection).toMatchObject({
    agent_prompt: OWN_PROMPT,
    tools: expect.arrayContaining([expect.stringContaining("refund_order")]),
    error_kinds: expect.arrayContaining([{ tool: "find_order", title: "no order …", count: 20 }]),
  });
  expect(requests.find(({ messages }) => messages.at(-1).content === "Yes").messages).toEqual([
    { role: "system", content: OWN_PROMPT },
    { role: "user", content: expect.stringMatching(/^Refund order/) },
    { role: "assistant", content: expect.stringMatching(/^Shall I refund/) },
    { role: "user", content: "Yes" },
  ]);
  expect((await op.get("/v1/trajectories?agent=two&kind=rollout")).items).toEqual([]);
});

test("a worker gets nothing while the agent's model is set, and each task's history once a person chooses workers", async () => {
  const { endpoint: agent_model, requests } = await chatEndpoint();
  await shop("both", { agent_model });
  const worker = clientOf(service.url, (await makeKey(service.store, { scopes: ["worker"] })).key);
  const orders = [];
  let isOver = false;
  const working = (async () => {
    while (!isOver) {
      const { rollout } = await worker.call("/v1/agents/both/rollouts/claim", { wait_ms: 50 });
      if (!rollout) continue;
      const { id, lease, task, prompt } = rollout;
      orders.push(task);
      const run = serve([
        { role: "system", content: prompt?.text ?? "" },
        ...task.history,
        { role: "user", content: task.input },
      ]);
      await worker.call(`/v1/rollouts/${id}/report`, { lease, ...run });
    }
  })();

  const replayed = await ended(await start("both"));
  expect([replayed.ending.result.report.verdict, orders]).toEqual(["pass", []]);
  expect(replayed.changes).toMatchObject({
    worse: [],
    summary: expect.stringMatching(/\d+ of \d+ tool calls had no recording/),
  });
  const unrecorded = replayed.arms.candidate.cells.filter(({ run }) => run.tool_calls.some((call) => call.unrecorded));
  expect(new Set(unrecorded.map(({ score, run }) => `${score} ${run.tool_calls[0].outcome}`))).toEqual(
    new Set(["0.75 unknown"]),
  );

  await configure(service, "both", { agent_model, use_workers: true, concurrency: 64 });
  const asked = requests.length;
  const { ending, changes } = await ended(await start("both", { prompt: { text: `${FIX} Refuse a third` } }));
  isOver = true;
  await working;
  expect([ending.note, requests.length]).toEqual([expect.stringMatching(/was held\..*regression: It broke/), asked]);
  expect(changes.worse[0]).toMatchObject({ guard: true, candidate: expect.stringMatching(/^It should have called/) });
  expect(orders.find(({ input }) => input === "Yes").history).toHaveLength(2);
});

test("stopped in the middle, a cycle resumes and repeats no finished run", async () => {
  const { endpoint: agent_model, requests } = await chatEndpoint();
  await shop("crash", { agent_model, concurrency: 1 }, 40);
  const cycle = await start("crash");
  const stop = runCycles(service.store);
  await expect.poll(() => requests.length, { interval: 5 }).toBeGreaterThan(10);
  await stop();
  expect((await op.get(`/v1/cycles/${cycle.id}`)).ending).toBeNull();
  expect((await ended(cycle)).ending.status).toBe("measured");
  const distinct = new Set(requests.map(({ messages }) => JSON.stringify(messages)));
  // The run that was under way has up to three calls.
  expect(requests.length - distinct.size).toBeLessThanOrEqual(3);
});

test.each([
  ["calls", { max_calls: 25 }, 25],
  ["cost", { max_cost: 0.002, prices: { scripted: { input: 1, output: 0 } } }, 20],
])("each model call of a run counts toward the ceiling on %s", async (agent, ceiling, calls) => {
  const { endpoint: agent_model, requests } = await chatEndpoint();
  await shop(agent, { agent_model, concurrency: 1, ...ceiling }, 40);
  const { ending } = await ended(await start(agent));
  expect(Math.abs(requests.length - calls)).toBeLessThanOrEqual(Number(agent === "cost"));
  expect([ending.result.spent.calls, ending.result.report.verdict]).toEqual([requests.length, "inconclusive"]);
});

test("a candidate's model is called only where an operator allows, and another address gets no key", async () => {
  vi.stubEnv("SPANWHEEL_MODEL_API_KEY", "for-judges");
  vi.stubEnv("SPANWHEEL_AGENT_MODEL_API_KEY", "for-the-agent");
  const [own, other] = [await chatEndpoint(), await chatEndpoint()];
  await shop("far", { agent_model: own.endpoint }, 40);
  const model = { name: "rival", base_url: other.endpoint.base_url };
  await expect(start("far", { model })).rejects.toThrow(/409.*model_origins/);

  await configure(service, "far", { agent_model: own.endpoint, model_origins: [new URL(model.base_url).origin] });
  await ended(await start("far", { model }));
  const seen = ({ requests }) => [...new Set(requests.map((request) => `${request.model} ${request.key}`))];
  expect([seen(own), seen(other)]).toEqual([["scripted Bearer for-the-agent"], ["rival Bearer none"]]);
});

test("erasing a user reaches the runs of other tasks that were answered from that user's turn", async () => {
  const { endpoint: agent_model } = await chatEndpoint();
  await shop("lent", { agent_model }, 40);
  const { input } = (await op.get("/v1/agents/lent/tasks?split=holdout")).items.find((task) =>
    /^Where.* \d/.test(task.input),
  );
  const next = { order: String(Number(/\d+/.exec(input)[0]) + 1) };
  await record(service, turn("lent", { user: "zelda", calls: [["find_order", next, "At Secret Lane"]], start: 9e6 }));
  const cycle = await ended(await start("lent", { prompt: { text: "Use the next order" } }));
  expect(JSON.stringify(cycle)).toContain("Secret Lane");
  await op.call("/v1/erasures", { type: "user", id: "zelda" });
  const { arms } = await op.get(`/v1/cycles/${cycle.id}`);
  expect(JSON.stringify(arms)).not.toContain("Secret Lane");
  expect(arms.baseline.tasks).toHaveLength(cycle.arms.baseline.tasks.length - 1);
});

test("a model that refuses every call gives no verdict", async () => {
  const { endpoint: agent_model } = await chatEndpoint(() => ({
    status: 401,
    body: { error: { message: "bad key" } },
  }));
  await shop("down", { agent_model }, 40);
  expect((await ended(await start("down"))).ending).toMatchObject({
    status: "not_scored",
    note: expect.stringContaining("replay on scripted failed: 401 bad key"),
  });
});

test("a cheaper model is refused without a price, then passes as no worse, and is never shown as just a pass", async () => {
  const { endpoint, requests } = await chatEndpoint();
  const settings = { agent_model: endpoint, no_worse_margin: 0.25 };
  const prices = { scripted: { input: 10, output: 10 } };
  await shop("thrifty", { ...settings, prices });
  const { id } = await op.propose("thrifty", { model: { name: "small", base_url: endpoint.base_url } });
  const run = (...words: string[]) => spanwheel([...words, "--data", service.data]);
  const refusal = async (candidate?: string) =>
    (await op.post("/v1/agents/thrifty/cycles", { candidate, goal: "cheaper" })).text();
  expect(await refusal()).toContain("needs a candidate");
  expect(await refusal(id)).toMatch(/small has no price.*setting prices/);
  expect(requests).toEqual([]);

  await configure(service, "thrifty", { ...settings, prices: { ...prices, small: { input: 1, output: 1 } } });
  const { code, stdout, stderr } = await run("improve", "thrifty", "--no-mine", "--cheaper", "--candidate", id);
  expect(stderr).toMatch(/Replay on scripted and small .* show that a candidate is no worse, within 25 points/);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/saving \(required\) +pass/)]);
  const { verdict, concerns } = await op.get(`/v1/releases/${id}`);
  expect([verdict, concerns]).toMatchObject([{ verdict: "pass", goal: "cheaper", margin: 0.25 }, []]);
  expect((await run("release", "show", id)).stdout).toMatch(
    /no worse \(within 25 points\), and cheaper\n.*not shown to be better/,
  );
});

test("a tournament of all open candidates, prompts and models alike, gives only its winner a verdict", async () => {
  const { endpoint, requests } = await chatEndpoint();
  await shop("league", { agent_model: endpoint });
  const run = (...more: string[]) => spanwheel(["improve", "league", "--no-mine", ...more, "--data", service.data]);
  const proposals = [
    { prompt: { text: "Say nothing" } },
    { model: { ...endpoint, name: "other" } },
    { prompt: { text: FIX } },
  ];
  const ids = [];
  for (const proposal of proposals) ids.push((await op.propose("league", proposal)).id);
  const refusal = async (body: object) => (await (await op.post("/v1/agents/league/cycles", body)).json()).message;
  expect(await refusal({ candidate: ids[0], candidates: ids })).toContain("not both");
  expect(await refusal({ candidates: Array(21).fill(ids[0]) })).toContain("at most 20");

  const two = JSON.parse((await run("--candidate", ids[0], "--candidate", ids[1], "--dry-run", "--json")).stdout);
  const three = await op.get(`/v1/agents/league/cycle-estimate?candidates=${ids}`);
  const { splits } = await op.get("/v1/agents/league/tasks");
  expect([three.runs - two.runs, requests.length]).toEqual([splits.validation, 0]);

  const { code, stdout } = await run("--all-candidates");
  expect([code, stdout]).toEqual([0, expect.stringMatching(`RATING.*\n${ids[2]} +scripted +\\+\\d+ .* winner`)]);
  expect(stdout).toContain(`release approve ${ids[2]}`);
  const releases = await Promise.all(ids.map((id) => op.get(`/v1/releases/${id}`)));
  expect(releases.map(({ verdict }) => verdict?.verdict)).toEqual([undefined, undefined, "pass"]);
});
