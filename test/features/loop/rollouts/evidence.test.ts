import { expect, test } from "vitest";
import { newId } from "../../../../src/lib/ids.ts";
import { releaseBlock, releaseDigest } from "../../../../src/model/release.ts";
import { messages, OK, result, trace, usage } from "../../../support/spans.ts";
import { agentsOfReplicas } from "./support.ts";

const newAgent = agentsOfReplicas();
const PROMPT = { prompt: { text: "Be careful.", mode: "append" } };
const MODEL = { model: { name: "tuned", provider: "local" } };

/** A campaign whose worker records each run with the given facts, and reports its run id. */
async function campaign(options = {}) {
  const { agent, service, client, claim, tell, dispatcher } = await newAgent();
  const dispatch = dispatcher(options);
  return async (arm = {}, facts = {}) => {
    const run = dispatch(arm);
    const held = await claim({ wait_ms: 5000 });
    const {
      prompt = held.prompt_block,
      model = "base",
      provider = "local",
      tools = ["exec"],
      kind = "rollout",
    } = facts;
    const [made, run_id] = [trace(), newId("run")];
    const about = {
      "spanwheel.agent": agent,
      "spanwheel.kind": kind,
      "spanwheel.run.id": run_id,
      "spanwheel.tools": tools,
    };
    const call = {
      "gen_ai.request.model": model,
      "gen_ai.provider.name": provider,
      "gen_ai.system_instructions": JSON.stringify([{ type: "text", content: `The host's own. ${prompt ?? ""}` }]),
      "gen_ai.input.messages": messages("user", "ask"),
      ...usage(7, 3),
    };
    // The report comes first, as it does when the recorder's batch is still on its way.
    await tell(held, "report", { output: "done", run_id, tool_calls: [{ name: "exec", outcome: "ok" }] });
    await client.send([
      made.agent(1, null, about, { status: OK }),
      made.model(2, 1, call, { duration: 1 }),
      made.tool(3, 1, "exec", result({ exit_code: 3 }), { duration: 1 }),
    ]);
    await service.settled();
    return run;
  };
}

test("the recorded turn, not the worker's word, says what the tools did", async () => {
  const run = await campaign();
  expect(await run({ ...PROMPT, ...MODEL }, { model: "Tuned" })).toMatchObject({
    output: "done",
    tool_calls: [{ name: "exec", outcome: "failed" }],
    usage: { input_tokens: 7, output_tokens: 3 },
    duration_ms: 10,
    trajectory_id: expect.any(String),
  });
});

test.each([
  [PROMPT, { prompt: null }, "it ran without the requested prompt"],
  [MODEL, {}, "it ran on base, not on tuned"],
  [MODEL, { model: "tuned", provider: "other" }, "it ran on the provider other, not on local"],
])("a run of %j with %j is excluded", async (arm, facts, excluded) => {
  expect(await (await campaign())(arm, facts)).toEqual({ excluded });
});

test.each([[{}], [PROMPT]])("a run of %j under some release's prompt is excluded", async (arm) => {
  const prompt = releaseBlock(releaseDigest({ agent: "a", ...PROMPT, model: null, lessons_digest: null }), "Other.");
  expect(await (await campaign())(arm, { prompt })).toEqual({ excluded: "it ran with another prompt" });
});

test("tools and the agent's own model must stay as the campaign's first run had them", async () => {
  const run = await campaign();
  expect([
    await run({}, { tools: ["exec", "read"] }),
    await run(PROMPT, { tools: ["read", "exec"] }),
    await run(MODEL, { tools: ["read", "exec"], model: "tuned" }),
    await run(PROMPT, { tools: ["exec", "write"] }),
    await run(PROMPT, { tools: ["exec", "read"], model: "bigger" }),
  ]).toMatchObject([
    { output: "done" },
    { output: "done" },
    { output: "done" },
    { excluded: expect.stringMatching(/tool catalogue differs.*: with write, without read$/) },
    { excluded: expect.stringMatching(/model differs.*: with bigger, without base$/) },
  ]);
});

test("a production turn is no evidence, whatever its run id", async () => {
  const { excluded } = await (await campaign({ patienceMs: 1000 }))({}, { kind: "user" });
  expect(excluded).toMatch(/^no whole turn of kind rollout was recorded/);
});

test("without a run id the report stands alone, and what it leaves out was not observed", async () => {
  const { claim, tell, dispatcher } = await newAgent();
  const dispatch = dispatcher();
  const run = async (arm, report) => {
    const finding = dispatch(arm);
    await tell(await claim({ wait_ms: 5000 }), "report", report);
    return finding;
  };
  expect([
    await run({}, { output: null, outcome: "failed", error: "crashed" }),
    await run(MODEL, { output: "x", model: "base" }),
  ]).toMatchObject([
    { outcome: "failed", error: "crashed", tool_calls: null, usage: null, duration_ms: null, trajectory_id: null },
    { excluded: "it ran on base, not on tuned" },
  ]);
});

test("a run that failed before it sent any prompt is scored, not excluded", async () => {
  const { agent, service, client, claim, tell, dispatcher } = await newAgent();
  const finding = dispatcher()(PROMPT);
  const run_id = newId("run");
  await tell(await claim({ wait_ms: 5000 }), "report", { output: null, outcome: "failed", error: "crashed", run_id });
  const about = { "spanwheel.agent": agent, "spanwheel.kind": "rollout", "spanwheel.run.id": run_id };
  await client.send([trace().span(1, null, "rollout", about)]);
  await service.settled();
  expect(await finding).toMatchObject({ outcome: "failed", error: "crashed", tool_calls: [] });
});
