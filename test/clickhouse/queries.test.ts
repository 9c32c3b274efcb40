// ClickHouse runs queries of its own, which must give what SQLite's give.
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../src/lib/time.ts";
import { record } from "../features/privacy/support.ts";
import { ERROR, messages, OK, START_MS, trace, usage } from "../support/spans.ts";
import { newLocation, open } from "./support.ts";

const ODD = 'it\'s \\N\t{p1:String} "é" -- 語\n';
const MANY_WORDS = Array.from({ length: 150 }, (_, at) => `w${at}`).join(" ");

function turnOf(number: number) {
  const { agent, model, tool } = trace();
  const start = number * 0.7 * HOUR;
  const values = {
    "gen_ai.agent.name": `agent-${number % 2}`,
    "gen_ai.conversation.id": number % 3 ? "plain" : ODD,
    "gen_ai.input.messages": messages("user", number % 4 ? MANY_WORDS : ODD),
  };
  const calls = Array.from({ length: number === 7 ? 300 : number % 4 }, (_, at) =>
    tool(
      3 + at,
      1,
      at % 2 ? "fetch" : ODD,
      {},
      {
        start,
        duration: 1 + (at % 5) * number,
        status: [OK, { ...ERROR, message: "no such file" }, {}][(at + number) % 3],
      },
    ),
  );
  const root = agent(1, null, values, { start, duration: 100 * number, status: number % 5 ? OK : ERROR });
  return { spans: [root, model(2, 1, number % 2 ? usage(number, 0) : {}, { start }), ...calls] };
}

const METRICS = ["turn", "turn_latency", "tokens", "tool", "tool_latency", "tool_error"];
const FILTERS = [
  { kind: "user" },
  { outcome: "failed", agent: "agent-1" },
  { conversation_id: ODD },
  { tool: ODD, tool_outcome: "failed" },
  { q: ODD },
  { q: MANY_WORDS },
  { from: new Date(START_MS + 0.5 * HOUR), to: new Date(START_MS + 14.5 * HOUR) },
];

async function answersOf({ turns, stats }, filter: object) {
  const sorted = (tallies, by = "") =>
    tallies.map((one) => [one[by], one.metric, one.name, one.label, one.count, one.total.toFixed(1)].join()).sort();
  return {
    firstDay: await stats.firstDay(filter),
    list: await turns.list(filter, { limit: 5 }),
    totals: sorted(await stats.totals(METRICS, filter)),
    byAgent: sorted(await stats.byAgent(METRICS, filter), "agent"),
    hourly: sorted(await stats.series(METRICS, filter, 3 * HOUR), "start"),
    daily: sorted(await stats.series(["turn"], filter, DAY), "start"),
  };
}

test("lists and statistics are those of SQLite, whatever text a filter holds", async () => {
  const location = newLocation();
  const stores = (await Promise.all([open(location), open({ data: location.data })])).map(({ store }) => store);
  const sent = Array.from({ length: 30 }, (_, number) => turnOf(number));
  for (const store of stores) await record(store, ...sent);
  for (const filter of FILTERS) {
    const [actual, expected] = await Promise.all(stores.map((store) => answersOf(store, filter)));
    expect(expected.list.items.length, JSON.stringify(filter)).toBeGreaterThan(0);
    expect(actual, JSON.stringify(filter)).toEqual(expected);
  }
});
