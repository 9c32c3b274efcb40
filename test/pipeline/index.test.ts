import { expect, onTestFinished, test } from "vitest";
import { RuleDefinition } from "../../src/api/rules.ts";
import { PolicySettings } from "../../src/model/content-policy.ts";
import { Indexer, Ingest } from "../../src/pipeline/index.ts";
import { silentLog, startTestService } from "../support/service.ts";
import { attributes, trace } from "../support/spans.ts";

async function start(policy?: object) {
  const service = await startTestService({ background: false });
  onTestFinished(service.close);
  if (policy) await service.store.policies.set({ agent: "support", ...PolicySettings.parse(policy) }, "ann");
  return service;
}

test.each([
  [{ content: "drop" }, null],
  [{ mask_personal: ["email"] }, "wrote to [email]"],
])("under %j, deriving an evaluator's trace again does not bring back its words", async (policy, comment) => {
  const service = await start(policy);
  const [own, judge] = [trace(), trace()];
  const response = { "gen_ai.response.id": "chatcmpl-1" };
  const said = { ...response, "gen_ai.evaluation.explanation": "wrote to ann@example.com" };
  const events = [{ name: "gen_ai.evaluation.result", attributes: attributes(said) }];
  await service.send([own.agent(1, null), own.model(2, 1, response)], { "spanwheel.agent": "support" });
  for (const span of [judge.span(2, 1, "evaluate", {}, { events }), judge.span(1, null, "suite")]) {
    await service.send([span], { "spanwheel.agent": "judge" });
    await service.settled();
    expect(await service.trajectories("agent=support")).toMatchObject([{ feedback: [{ comment }] }]);
  }
});

test("the keys of a map are masked as those of the same map in JSON", async () => {
  const service = await start({ mask_personal: ["email"], mask_patterns: ["order"] });
  const { tool } = trace();
  const result = { "ann@example.com": 1, [`sk-${"a1B2".repeat(8)}`]: 2, order: "an order" };
  const spans = [result, JSON.stringify(result)].map((value, at) =>
    tool(at + 1, null, "list", { "gen_ai.tool.call.result": value }),
  );
  await service.send(spans, { "spanwheel.agent": "support" });
  const masked = { "[email]": 1, "[masked]": 2, order: "an [masked]" };
  expect((await service.trajectories()).map(({ tool_calls }) => tool_calls[0].result)).toEqual([masked, masked]);
});

test("an export that reads the rules late does not make a rebuild use the old ones", async () => {
  const service = await start();
  const { store } = service;
  await service.send([trace().tool(1, null, "list")]);
  const before = await store.rules.current();
  await store.rules.add(RuleDefinition.parse({ type: "returned", tool: "list" }), "ann");

  const stores = { ...store, rules: { ...store.rules }, traces: { ...store.traces } };
  const indexer = await Indexer.open(stores, silentLog);
  stores.traces.readPacked = async (wanted) => {
    stores.rules.current = async () => before;
    await new Ingest(stores, indexer).accept(() => ({ traces: [], rejected: [] }), null);
    return store.traces.readPacked(wanted);
  };
  await indexer.step();
  expect((await service.get("/v1/trajectories?tool_outcome=ok")).items).toHaveLength(1);
});
