import { describe, expect, it } from "vitest";
import { deriveTurns } from "../../../src/analysis/index.ts";
import { RuleDefinition } from "../../../src/api/rules.ts";
import { encodeProtobuf } from "../../../src/otlp/index.ts";
import { capturesIn, loadCapture, turnsOf } from "../../analysis/dialects/captures.ts";
import { attributes, decoded, ERROR, messages, OK, result, trace } from "../../support/spans.ts";
import { dropped, judged } from "./dropped.ts";

const stringsIn = (value) => (typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [value]);
const contentOf = (turn) =>
  stringsIn([
    [turn.input, turn.output, turn.system_prompt],
    [...turn.model_calls, ...turn.sub_agents].map(({ input, output }) => [input, output]),
    turn.tool_calls.map((call) => [call.arguments, call.result]),
  ]).filter((text) => typeof text === "string");

describe.each(["diagnostics-otel", "frameworks", "shop", "libraries", "pauses"])(
  "dropping the content of captures from %s",
  (group) => {
    it.each(capturesIn(group))("%s keeps every outcome and no text", (name) => {
      const { requests } = loadCapture(group, name);
      const whole = turnsOf(requests);
      const stored = requests.map((spans) => dropped(spans));
      const bare = turnsOf(stored);
      expect(bare.map(judged)).toEqual(whole.map(judged));
      expect(bare.flatMap(contentOf)).toEqual([]);
      const bytes = encodeProtobuf(stored.flat());
      const phrases = whole.flatMap(contentOf).flatMap((text) => text.match(/\w+( \w+){2}/g) ?? []);
      expect(phrases.filter((phrase) => bytes.includes(phrase))).toEqual([]);
      expect(turnsOf([dropped(stored.flat())]).map(judged)).toEqual(whole.map(judged));
    });
  },
);

describe("dropping content", () => {
  const { agent, tool, span } = trace();
  const outcomes = (spans, rules) =>
    deriveTurns([{ owner: null, spans }], rules)[0].trajectory.tool_calls.map(
      (call) => `${call.outcome} ${call.evidence}`,
    );
  const rule = (definition: object) => RuleDefinition.parse(definition) as never;

  it("leaves rules on exit codes and on returning to be added or removed later", () => {
    const command = { "gen_ai.tool.call.arguments": '{"command":"cat notes | grep plum"}' };
    const spans = dropped(
      decoded([
        agent(1, null),
        tool(2, 1, "sh", { ...command, ...result({ exit_code: 1 }) }),
        tool(3, 1, "ls", result("a b")),
      ]),
    );
    const rules = [
      rule({ type: "exit_codes", tool: "sh", codes: [1], command: "grep" }),
      rule({ type: "returned", tool: "ls" }),
    ];
    expect(outcomes(spans, [])).toEqual(["failed exit_code", "unknown none"]);
    expect(outcomes(spans, rules)).toEqual(["ok accepted_exit_code", "ok rule"]);
    expect(encodeProtobuf(spans).includes("plum")).toBe(false);
  });

  it("applies rules on fields before the field is gone", () => {
    const rules = [rule({ type: "field", tool: "job", path: "state", equals: "done", otherwise: "failed" })];
    const sent = decoded([
      agent(1, null),
      tool(2, 1, "job", result({ state: "done" })),
      tool(3, 1, "job", result({ state: "lost" }), { status: OK }),
    ]);
    expect(outcomes(dropped(sent, rules), rules)).toEqual(["ok rule", "failed rule"]);
  });

  it("leaves nothing in unknown attributes, events, links, the status or the resource", () => {
    const held = attributes({ note: "plum" });
    const sent = decoded(
      [
        agent(1, null, { "gen_ai.input.messages": messages("user", "plum"), "app.order": { note: ["plum"] } }),
        tool(
          2,
          1,
          "search",
          { "gen_ai.tool.call.arguments": "plum", "error.type": "Timeout" },
          { status: { ...ERROR, message: "plum" } },
        ),
        span(
          3,
          1,
          "query",
          { "db.query.text": "plum" },
          {
            events: [{ name: "found a plum" }, { name: "exception", attributes: held }],
            links: [{ traceId: "1".repeat(32), spanId: "1".repeat(16), attributes: held }],
          },
        ),
      ],
      { "service.name": "shop", "process.command_args": ["plum"] },
    );
    const stored = dropped(sent);
    expect(encodeProtobuf(stored).includes("plum")).toBe(false);
    expect(turnsOf([stored])).toMatchObject([
      { agent: "shop", input: null, tool_calls: [{ outcome: "failed", error: "Timeout" }] },
    ]);
  });
});
