import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BY_DEFAULT } from "../../../src/model/content-policy.ts";
import { expectTurns, SCENARIOS } from "../../e2e/coding-agents/expectations.ts";
import { PROGRAMS } from "../../e2e/coding-agents/programs.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";

const ROOT = join(import.meta.dirname, "../../fixtures/coding-agents/scenarios");

const read = (id: string, scenario: string) =>
  JSON.parse(gunzipSync(readFileSync(join(ROOT, `${id}.${scenario}.json.gz`))).toString());

let service: TestService;
let serial = 0;

beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

/** A bound key keeps each sending apart from the others, though they have the same ids. */
async function turnsAfter(requests: object[], content = "keep") {
  const agent = `agent-${serial++}`;
  const { key } = await makeKey(service.store, { scopes: ["ingest", "read"], agent });
  const client = clientOf(service.url, key);
  if (content === "drop") await service.store.policies.set({ ...BY_DEFAULT, agent, content }, "cli:test");
  for (const request of requests) await client.call("resourceLogs" in request ? "/v1/logs" : "/v1/traces", request);
  await service.settled();
  return (await client.trajectories()).map((turn) => ({ ...turn, agent: null }));
}

const verdicts = (calls) => calls.map(({ name, outcome, evidence, sub_agent }) => [name, outcome, evidence, sub_agent]);
const judged = ({ kind, outcome, usage, model, model_calls, tool_calls, sub_agents }) => ({
  ...{ kind, outcome, usage, model },
  calls: [model_calls, tool_calls, sub_agents].map(verdicts),
});

describe.each(PROGRAMS)("$id", ({ id }) => {
  test.each(SCENARIOS.filter((scenario) => scenario !== "plain"))(
    "%s, in either order, sent twice, and with content dropped",
    async (scenario) => {
      const { requests, answered } = read(id, scenario);
      const turns = await turnsAfter(requests);
      expectTurns(id, scenario, turns, answered);
      expect(await turnsAfter([...requests.toReversed(), ...requests])).toEqual(turns);
      expect((await turnsAfter(requests, "drop")).map(judged)).toEqual(turns.map(judged));
    },
  );
});

test("Claude Code's sub-agent is found in its spans alone", async () => {
  const { requests } = read("claude-code", "sub-agent");
  const [turn] = await turnsAfter(requests.filter((request) => "resourceSpans" in request));
  expect(turn).toMatchObject({ sub_agents: [{ name: "general-purpose" }], usage: { input_tokens: 400 } });
});

test("without spans, Claude Code's sub-agent and title speak for no turn", async () => {
  const logsOf = (scenario: string) =>
    read("claude-code", scenario)
      .requests.filter((request) => "resourceLogs" in request)
      .map((request) =>
        JSON.parse(JSON.stringify(request, (key, value) => (/^(trace|span)Id$/.test(key) ? undefined : value))),
      );
  const [turn, ...others] = await turnsAfter(logsOf("sub-agent"));
  expect(others).toEqual([]);
  expect(turn).toMatchObject({
    output: "The numbat is broken.",
    usage: { input_tokens: 400 },
    sub_agents: [{ name: "general-purpose", output: "It exits 3." }],
  });
  expect(turn.tool_calls.find(({ name }) => name === "Bash").sub_agent).toBe(turn.sub_agents[0].span_id);
  expect(await turnsAfter(logsOf("denied"))).toMatchObject([
    { output: "The numbat is broken.", usage: { input_tokens: 300 }, tool_calls: [{ evidence: "denied" }] },
  ]);
});
