import { afterAll, beforeAll, expect, test } from "vitest";
import { HOUR } from "../../../src/lib/time.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { messages, OK, result, spansIn, trace } from "../../support/spans.ts";
import { longTurn } from "./long-turn.ts";

let service: TestService;
const [early, late] = [trace(), trace()];
const asked = (text: string) => ({ "user.id": "ann", "gen_ai.input.messages": messages("user", text) });

beforeAll(async () => {
  service = await startTestService();
  await service.send([
    early.agent(1, null, asked("pay the bill")),
    late.agent(1, null, asked("pay the rent"), { start: HOUR, status: OK }),
    late.agent(2, 1, { "gen_ai.agent.name": "clerk" }, { start: HOUR + 1, status: OK }),
    late.tool(3, 2, "pay", result({ error: "declined" }), { start: HOUR + 2 }),
  ]);
});
afterAll(() => service.close());

test("the list's flags are the API's filters, on a folder and against a service alike", async () => {
  const answer = await service.get("/v1/trajectories?user_id=ann&q=pay&to=2026-01-15T12:30:00Z&rollouts=false");
  expect(answer.items).toMatchObject([{ trace_id: early.traceId }]);
  const list = "trajectories list --user ann --search pay --to 2026-01-15T12:30:00Z --rollouts false".split(" ");
  expect(await spanwheelJson([...list, "--data", service.data])).toEqual(answer);
  expect(await spanwheelJson([...list, "--url", service.url])).toEqual(answer);
});

test("the list can start with the oldest turn", async () => {
  const { items } = await spanwheelJson(["trajectories", "list", "--order", "oldest", "--url", service.url]);
  expect(items.map(({ trace_id }) => trace_id)).toEqual([early.traceId, late.traceId]);
});

test("a bad value is refused by the name of its flag", async () => {
  const { code, stderr } = await spanwheel(["trajectories", "list", "--from", "yesterday", "--url", service.url]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/--from.*must be an ISO 8601 date/)]);
});

test("the newest turn is drawn with a sub-agent's calls below it, and its spans can be printed", async () => {
  const { stdout } = await spanwheel(["trajectories", "show", "--url", service.url]);
  expect(stdout).toMatch(
    /pay the rent\n└─ sub-agent clerk .*\n.*totals: .*\n {3}└─ tool pay {2}failed.*\n.*result: .*\n.*error: declined/,
  );
  expect(spansIn(await spanwheelJson(["trajectories", "spans", late.traceId, "--url", service.url]))).toHaveLength(3);
});

test("a long turn is drawn folded and in pages, with the flags that lead on, and is whole as JSON", async () => {
  const { id, spans, researcher } = longTurn(250, 3);
  await service.send(spans);
  const show = ["trajectories", "show", id, "--url", service.url];
  const shown = async (...flags: string[]) => (await spanwheel([...show, ...flags])).stdout;
  const first = await shown();
  expect(first).toContain("totals: 3 model calls, 254 tool calls (1 failed), 2 sub-agents");
  expect(first).toContain(`its steps: --sub-agent ${researcher}`);
  expect(first).not.toMatch(/─ tool (needle|step_249)/);
  const [, cursor] = /more steps: --cursor (\S+)/.exec(first) ?? [];
  expect((await shown("--cursor", cursor)).match(/step_\d+/g)).toHaveLength(52);
  expect(await shown("--sub-agent", researcher)).toMatch(/├─ sub-agent checker.*\n│ {2}└─ tool needle.*read_2/s);
  expect(await spanwheelJson([...show, "--outcome", "failed"])).toMatchObject({ items: [{ name: "needle" }] });
  expect((await spanwheelJson(show)).tool_calls).toHaveLength(254);
});
