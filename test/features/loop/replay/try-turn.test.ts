import { afterAll, beforeAll, expect, test } from "vitest";
import { spanwheel } from "../../../support/cli.ts";
import { makeKey } from "../../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../../support/service.ts";
import { configure, record, turn } from "../../feedback/turns.ts";
import { chatEndpoint, FIX, OWN_PROMPT, recordShop } from "./shop.ts";

let service: TestService;
let failing: string;
beforeAll(async () => {
  service = await startTestService({ background: false });
  await recordShop(service, "shop", 5);
  failing = (await service.get("/v1/trajectories?conversation_id=c1001")).items[0].id;
});
afterAll(() => service.close());

const tryTurn = (id: string, change = {}) => service.call(`/v1/trajectories/${id}/try`, change);

test("a turn is replayed with another prompt and model beside its recording, and can be saved as a candidate", async () => {
  await expect(tryTurn(failing)).rejects.toThrow(/409.*--agent-model/);
  const { endpoint, requests } = await chatEndpoint();
  await configure(service, "shop", { agent_model: { ...endpoint, temperature: 0 } });

  expect(await tryTurn(failing, { prompt: { text: FIX }, model: "other" })).toMatchObject({
    change: { prompt: { text: FIX, mode: "append" }, model: { name: "other", base_url: endpoint.base_url } },
    recorded: { score: 0.05, run: { tool_calls: [{ outcome: "failed" }, { arguments: { order: "1001" } }] } },
    replayed: { score: 1, run: { model: "other", tool_calls: [{ result: { receipt: "R1001" } }] } },
  });
  expect(requests[0]).toMatchObject({ model: "other", temperature: 0 });
  expect(requests[0].messages[0].content).toMatch(new RegExp(`^${OWN_PROMPT}\n\n<!--.*-->\n${FIX}`));
  expect((await tryTurn(failing)).replayed.score).toBe(0.05);
  expect(await service.store.tasks.list("shop")).toEqual([]);

  const { stdout } = await spanwheel(["try", failing, "--prompt", FIX, "--save", "--data", service.data]);
  expect(stdout).toMatch(
    /Recorded.*score 0\.05\n.*failed: Error: no order #1001[\s\S]*Replayed on scripted, score 1\.00[\s\S]*Saved as rel_/,
  );
  expect((await service.get("/v1/agents/shop/releases")).items).toMatchObject([{ prompt: { text: FIX } }]);
});

/** Replays `id` with a model that makes these calls in one reply. */
async function answersTo(agent: string, id: string, ...calls: [string, unknown][]) {
  const tool_calls = calls.map(([name, given]) => ({
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  const { endpoint, requests } = await chatEndpoint(({ messages }) =>
    messages.at(-1).role === "tool" ? { content: "So." } : { tool_calls },
  );
  await configure(service, agent, { agent_model: endpoint });
  const { run } = (await tryTurn(id)).replayed;
  const told = requests[1].messages.slice(-calls.length).map(({ content }) => content);
  return { told, outcomes: run.tool_calls.map(({ outcome }) => outcome), tools: requests[0].tools };
}

const NOTHING = expect.stringMatching(/^No result is available/);

test("calls are answered from the turn, its conversation, then others, and never with a made-up success", async () => {
  const [own] = await record(
    service,
    turn("desk", {
      conversation: "a",
      calls: [
        ["jobs.poll", { id: 7 }, "running"],
        ["jobs.poll", { id: 7 }, "finished"],
        ["close", { id: 7, reason: "It is over now" }, "closed"],
        ["search", { query: "red shoes" }, "three pairs"],
      ],
    }),
    turn("desk", { conversation: "a", start: 100, calls: [["jobs.poll", { id: 8 }, "queued"]] }),
    turn("desk", {
      conversation: "b",
      calls: [
        ["jobs.poll", { id: 9 }, "Error: no such job"],
        ["my_account", { limit: 5, status: "open" }, "another user's account"],
      ],
    }),
  );
  const { told, outcomes, tools } = await answersTo(
    "desk",
    own.id,
    ...[7, 7, 7, 8, 9, 10].map((id) => ["jobs_poll", { id }]),
    ["close", { id: 7, reason: "Other words" }],
    ["search", { query: "blue hats" }],
    ["my_account", { limit: 5, status: "open" }],
    ["close", "{broken"],
    ["launch", {}],
  );
  expect(told).toEqual([
    ...["running", "finished", "finished", "queued", "Error: no such job", NOTHING, "closed", NOTHING, NOTHING],
    ...["Error: the arguments are not a JSON object", "Error: there is no such tool"],
  ]);
  expect(outcomes.map((outcome, at) => outcome === "failed" && at).filter(Boolean)).toEqual([4, 9, 10]);
  expect(tools).toContainEqual({
    type: "function",
    function: {
      name: "close",
      parameters: {
        type: "object",
        properties: { id: { type: "number" }, reason: { type: "string" } },
        required: ["id", "reason"],
      },
    },
  });
});

test("a call that worked only after another step works for a run that takes the step first", async () => {
  const [refund, check] = [
    ["refund", { id: 1 }],
    ["verify", { id: 1 }],
  ];
  const [own] = await record(
    service,
    turn("order", { conversation: "a", calls: [[...refund, "Error: verify first"]] }),
    turn("order", {
      conversation: "a",
      start: 100,
      calls: [
        [...check, "fine"],
        [...refund, "refunded"],
      ],
    }),
  );
  expect((await answersTo("order", own.id, refund)).told).toEqual(["Error: verify first"]);
  expect((await answersTo("order", own.id, check, refund)).told).toEqual(["fine", "refunded"]);
});

test("a key of another agent cannot try the turn", async () => {
  const { key } = await makeKey(service.store, { scopes: ["manage"], agent: "another" });
  expect((await clientOf(service.url, key).post(`/v1/trajectories/${failing}/try`, {})).status).toBe(404);
});
