import { setTimeout as sleep } from "node:timers/promises";
import { trace } from "@opentelemetry/api";
import { expect, test, vi } from "vitest";
import { stablePromptHash } from "../../../src/model/prompt-hash.ts";
import { releaseBlock } from "../../../src/model/release.ts";
import { serviceForTests, throwing } from "./support.ts";

const harness = serviceForTests();

test.each([true, false])("values and errors pass through untouched, with enabled %s", async (enabled) => {
  const sdk = harness.start({ enabled, content: true });
  const [value, error] = [Object.freeze({ exitCode: 3 }), Object.freeze(new Error("boom"))];
  for (const wrap of [sdk.turn, sdk.model, sdk.tool] as ((details, run) => unknown)[]) {
    const details = { name: "t", model: "m" };
    expect(wrap(details, () => value)).toBe(value);
    expect(await wrap(details, async () => value)).toBe(value);
    await expect(Promise.try(() => wrap(details, throwing(error)))).rejects.toBe(error);
    await expect(wrap(details, () => Promise.reject(error))).rejects.toBe(error);
  }
  expect(await sdk.turns()).toHaveLength(enabled ? 12 : 0);
  expect(sdk.turn({}, (turn) => turn.trajectoryId === undefined)).toBe(!enabled);
});

test("a lazy query runs once, a class's getters are not touched, and a response's body stays unread", async () => {
  const { tool, turn, model } = harness.start({ content: true });
  const then = vi.fn((resolve) => resolve("rows"));
  expect(await tool({ name: "query" }, () => ({ then }))).toBe("rows");
  expect(then).toHaveBeenCalledTimes(1);

  const touched = vi.fn();
  class Lazy {
    get content() {
      return touched();
    }
  }
  for (const name of ["t", "read_file"]) turn({}, () => model({ model: "m" }, () => tool({ name }, () => new Lazy())));
  expect(touched).not.toHaveBeenCalled();
  expect(await tool({ name: "fetch" }, () => new Response("body")).text()).toBe("body");
});

test("values that cannot be read, and mistaken calls, cost a warning and not the step", async () => {
  const { turn, tool, outcome, turns, warnings } = harness.start({ content: true });
  const circular = { big: 1n, self: {} };
  circular.self = circular;
  const hostile = Object.defineProperty({}, "error", { enumerable: true, get: throwing(new Error("no access")) });
  outcome("ok");
  turn({}, () => {
    expect(tool({ name: "circular", arguments: circular }, () => circular)).toBe(circular);
    expect(tool({ name: "hostile" }, () => hostile) === hostile).toBe(true);
    tool({ name: "typo" }, (call) => call.outcome("success" as never));
  });
  expect((await turns())[0].tool_calls.map((call) => call.outcome)).toEqual(["unknown", "unknown", "unknown"]);
  expect(warnings).toEqual([
    "outcome() was called outside any span",
    "cannot record a step: no access",
    "cannot record a step: an outcome is ok, failed or unknown, not success",
  ]);
});

test("a value that refuses every look at it is still returned", () => {
  const { turn, model, tool } = harness.start({ content: true });
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  expect(
    turn({}, () => model({ model: "m" }, () => tool({ name: "t", arguments: proxy }, () => proxy))) === proxy,
  ).toBe(true);
});

test("a system prompt's hash and release digest are sent with content off, and its text is not", async () => {
  const { turn, turns } = harness.start();
  const digest = `v1:${"a".repeat(64)}`;
  turn({ systemPrompt: `Be brief.\n\n${releaseBlock(digest, "Check exit codes.")}` }, () => "done");
  const [recorded] = await turns();
  expect(recorded).toMatchObject({ prompt_hash: stablePromptHash("Be brief."), release_digest: digest });
  expect(JSON.stringify(await harness.service.get(`/v1/traces/${recorded.trace_id}`))).not.toMatch(/brief|exit codes/);
});

test("parallel turns, tools and sub-agents nest by context", async () => {
  const { turn, tool, model, outcome, turns } = harness.start({ content: true });
  const research = (topic: string, delay: number) =>
    tool({ name: "delegate", arguments: { topic } }, () =>
      turn({ name: "researcher", input: topic }, async (inner) => {
        await sleep(delay);
        await tool({ name: topic }, () => sleep(1).then(() => outcome("ok")));
        return model({ model: "m" }, () => inner.trajectoryId);
      }),
    );
  const seen = await Promise.all(
    ["a", "b"].map((user) =>
      turn({ userId: user }, async ({ traceId, trajectoryId }) => ({
        traceId,
        ids: [trajectoryId, ...(await Promise.all([research(`${user}1`, 20), research(`${user}2`, 1)]))],
      })),
    ),
  );
  const recorded = await turns();
  expect(recorded.map(({ trace_id, id }) => ({ traceId: trace_id, ids: [id, id, id] }))).toEqual(seen);
  for (const { user_id, sub_agents, tool_calls } of recorded) {
    const madeBy = ({ span_id }) => tool_calls.find((call) => call.sub_agent === span_id);
    expect(sub_agents.map(madeBy)).toMatchObject([1, 2].map((n) => ({ name: `${user_id}${n}`, outcome: "ok" })));
  }
});

test("a turn that a finished turn's timer starts is a turn of its own", async () => {
  const { turn, turns } = harness.start();
  const { later } = turn({}, () => ({ later: sleep(1).then(() => turn({}, ({ trajectoryId }) => trajectoryId)) }));
  const id = await later;
  expect(await turns()).toMatchObject([{ sub_agents: [] }, { id, kind: "user" }]);
});

test("a turn carries its details, and the clock dates it", async () => {
  let time = Date.UTC(2026, 0, 15);
  const { turn, tool, turns, agent } = harness.start({ clock: () => time, environment: "staging" });
  const details = { conversationId: "c", userId: "u", taskId: "t", systemPrompt: "Be brief.", tools: ["sh"] };
  turn({ ...details, kind: "cron", name: "nightly" }, () => {
    time += 100;
    tool({ name: "sh" }, () => (time += 1500));
  });
  expect(await turns()).toMatchObject([
    {
      ...{ agent, harness_agent: "nightly", environment: "staging", kind: "cron" },
      ...{ conversation_id: "c", user_id: "u", task_id: "t", tools: ["sh"] },
      ...{ prompt_hash: stablePromptHash("Be brief."), system_prompt: null },
      ...{ started_at: "2026-01-15T00:00:00.000Z", duration_ms: 1600 },
      tool_calls: [{ started_at: "2026-01-15T00:00:00.100Z", duration_ms: 1500 }],
    },
  ]);
});

test("arguments are recorded as they were given, with secrets masked", async () => {
  const { turn, tool, turns } = harness.start({ content: true });
  const args = { user: "ada", password: "hunter2" };
  turn({}, () => tool({ name: "login", arguments: args }, () => Object.assign(args, { user: "changed" }).user));
  expect((await turns())[0].tool_calls[0].arguments).toEqual({ user: "ada", password: "[masked]" });
});

test("on a framework's span too, a later throw overrules a stated ok", async () => {
  const { turn, outcome, turns } = harness.start();
  const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "t" };
  turn({}, () => {
    for (const throws of [false, true]) {
      trace.getTracer("framework").startActiveSpan("execute_tool t", { attributes }, (span) => {
        outcome("ok");
        if (throws) span.recordException(new Error("late"));
        span.end();
      });
    }
  });
  expect((await turns())[0].tool_calls.map((call) => call.outcome).sort()).toEqual(["failed", "ok"]);
});

test("a turn carries the application's own attributes, which cannot replace ours", async () => {
  const sdk = harness.start();
  sdk.turn({ attributes: { tenant: "acme", seats: 3, plan: undefined, "spanwheel.agent": "other" } }, () => "Hello");
  const [{ attributes }] = await sdk.turns();
  expect([attributes.tenant, attributes.seats, "plan" in attributes]).toEqual(["acme", "3", false]);
});
