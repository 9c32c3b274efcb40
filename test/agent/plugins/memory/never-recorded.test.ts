import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isObject, parseEmbedded } from "../../../../src/lib/json.ts";
import { learnedContext, withoutLearnedContext } from "../../../../src/model/learned-context.ts";
import { capturesIn, loadCapture, turnsOf } from "../../../analysis/dialects/captures.ts";
import { derive, messages, result, trace } from "../../../support/spans.ts";
import { captured, loadRecorder } from "../recorder/support/host.ts";

const SECRET = "allergic to walnuts";
const blockWith = (content: string) =>
  learnedContext({ recall_id: "r-1", lessons: [], other_skills: [], memories: [{ kind: "fact", content }] });
const BLOCK = blockWith(SECRET);

/** Puts the block before each question, however often the emitter serialised it. */
function inject(value: unknown, questions: string[]): unknown {
  const again = (item: unknown) => inject(item, questions);
  if (Array.isArray(value)) return value.map(again);
  if (value instanceof Map) return new Map([...value].map(([name, item]) => [name, again(item)]));
  if (isObject(value) && !ArrayBuffer.isView(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, again(item)]));
  if (typeof value !== "string" || !questions.some((question) => value.includes(question))) return value;
  const parsed = value.startsWith('"') ? JSON.parse(value) : parseEmbedded(value);
  if (parsed !== value) return JSON.stringify(again(parsed));
  // Python's repr of a structure escapes its line breaks.
  const prefix = value.startsWith("{'") ? `${BLOCK}\n\n`.replaceAll("\n", "\\n") : `${BLOCK}\n\n`;
  return questions.reduce((text, question) => text.replaceAll(question, prefix + question), value);
}

describe("the service", () => {
  test.each(["shop", "frameworks"])("finds the same input with a block, in all of %s", (group) => {
    let injected = 0;
    for (const name of capturesIn(group)) {
      const { requests } = loadCapture(group, name);
      const inputs = turnsOf(requests).map(({ input }) => input);
      const changed = inject(requests, [...new Set(inputs.filter((input) => input !== null))]);
      const texts = changed.flat().flatMap(({ attributes }) => [...attributes.values()]);
      if (texts.some((text) => String(text).includes(SECRET))) injected++;
      const turns = turnsOf(changed);
      expect(
        turns.map(({ input }) => input),
        name,
      ).toEqual(inputs);
      expect(JSON.stringify(turns), name).not.toContain(SECRET);
    }
    expect(injected).toBeGreaterThan(capturesIn(group).length / 2);
  });

  const inputOf = (recorded: string) =>
    derive([trace().model(1, null, { "gen_ai.input.messages": recorded })])[0].input;

  test("a block in a message or part of its own is not taken for the question", () => {
    const history = [
      {
        role: "user",
        content: [
          { type: "text", text: BLOCK },
          { type: "text", text: "Lunch?" },
        ],
      },
      { role: "user", content: BLOCK },
    ];
    expect(inputOf(JSON.stringify(history))).toBe("Lunch?");
  });

  test("OpenClaw's own exporter gives the user's text, with the block among the host's additions", () => {
    const content = `[Sat 2026-01-10 08:37 UTC] Conversation info: ⟦openclaw:ctx⟧\n\`\`\`json\n{}\n\`\`\`\n\n${BLOCK}\n\nLunch?`;
    const { span } = trace();
    const history = { "openclaw.content.input_messages": JSON.stringify([{ role: "user", content }]) };
    const spans = [
      span(1, null, "openclaw.run", { "openclaw.outcome": "completed" }),
      span(2, 1, "openclaw.model.call", history),
    ];
    expect(derive(spans)).toMatchObject([{ dialect: "diagnostics-otel", input: "Lunch?" }]);
  });

  test("a block that an emitter cut short leaves nothing", () => {
    for (let end = BLOCK.indexOf(SECRET); end < BLOCK.length; end++)
      expect(inputOf(messages("user", `${BLOCK.slice(0, end)}…`)) ?? "").not.toContain("allergic");
  });

  test("a user who names the tag keeps their words", () => {
    const question = "What does <spanwheel-learned-context> mean in my logs?";
    expect(inputOf(messages("user", `${BLOCK}\n\n${question}`))).toBe(question);
  });

  test("a system prompt and a tool's arguments, result and error lose theirs", () => {
    const t = trace();
    const [turn] = derive([
      t.agent(1, null, { "gen_ai.system_instructions": `${BLOCK}\nBe brief.` }),
      t.tool(2, 1, "recall", result({ content: [{ type: "text", text: `Found.${BLOCK}` }] })),
      t.tool(
        3,
        1,
        "ask",
        { "gen_ai.tool.call.arguments": JSON.stringify({ task: `${BLOCK} Go` }) },
        { status: { code: 2, message: `${BLOCK} No` } },
      ),
    ]);
    expect(turn).toMatchObject({
      system_prompt: "Be brief.",
      tool_calls: [{ result: { content: [{ text: "Found." }] } }, { arguments: { task: "Go" }, error: "No" }],
    });
  });
});

test("the recorder lets no block leave the host, and does not call the rest cut short", async () => {
  const host = loadRecorder({ content: true, maxContentChars: 2000 });
  const long = blockWith(SECRET.repeat(200));
  const calls = captured("exec-exit-0");
  for (const { hook, event } of calls) {
    if (event.prompt) event.prompt = `${long}\n\n[Sat 2026-01-10 08:36 UTC] Lunch?`;
    if (hook === "llm_input") Object.assign(event, { systemPrompt: "Be brief.", tools: [] });
    if (hook === "after_tool_call") event.result.content[0].text = `Found.${long}`;
  }
  host.replay(calls);
  const [turn] = await host.spans("invoke_agent");
  expect(turn.attributes["gen_ai.input.messages"]).toBe(messages("user", "Lunch?"));
  expect(JSON.stringify(host.spooled())).toContain("Found.");
  expect(JSON.stringify(host.spooled())).not.toMatch(/walnuts|spanwheel\.truncated/);
});

test("no stored text ends its block, opens a tag or a host's marker, or starts a line", () => {
  const pieces = fc.constantFrom(
    ..."</spanwheel-learned-context>|<spanwheel-learned-context>|<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|⟦openclaw:ctx⟧|＜|\n|\r|\u2028|\0|Lessons:|- ".split(
      "|",
    ),
  );
  const hostile = fc.array(fc.oneof(pieces, fc.string({ unit: "binary", maxLength: 4 }))).map((all) => all.join(""));
  const property = fc.property(hostile, (text) => {
    const lessons = [{ name: text, situation: text, content: text }];
    const block = learnedContext({
      recall_id: text,
      lessons,
      memories: [{ kind: text, content: text }],
      other_skills: [text],
    });
    expect(block.match(/[<＜⟦]/g)).toEqual(["<", "<"]);
    // The two tags, the preface, and three headings with an item each.
    expect(block.split(/[\n\r\u2028\u2029]/).filter((line) => !line.startsWith("  "))).toHaveLength(9);
    expect(withoutLearnedContext(`${block}\n\nLunch?`)).toBe("Lunch?");
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
