import { join } from "node:path";
import { expect, test } from "vitest";
import { trace } from "../../../support/spans.ts";
import { callsOf, fileWith, folderWith, importer, jsonLines } from "./support.ts";

const START = Date.parse("2026-03-01T10:00:00Z");

/** Chains lines, a second apart. */
const thread = (name: string, from: number, lines: object[], common = {}) =>
  lines.map((line, at) => ({
    sessionId: "s1",
    isSidechain: false,
    uuid: `${name}${at}`,
    parentUuid: at === 0 ? null : `${name}${at - 1}`,
    timestamp: new Date(START + (from + at) * 1000).toISOString(),
    ...common,
    ...line,
  }));
const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const block = (id: string, content: object, output_tokens = 10) => ({
  type: "assistant",
  message: {
    id,
    role: "assistant",
    model: "claude-sonnet-4-5",
    content: [content],
    usage: { input_tokens: 2, cache_read_input_tokens: 90, cache_creation_input_tokens: 8, output_tokens },
  },
});
const text = (words: string) => ({ type: "text", text: words });
const use = (id: string, name: string, input = {}) => ({ type: "tool_use", id, name, input });
const result = (tool_use_id: string, content: string, is_error = false, more = {}) =>
  user([{ type: "tool_result", tool_use_id, content, is_error }], more);

const SESSION = thread("main", 0, [
  user("Caveat", { isMeta: true }),
  user("<command-name>/model</command-name><command-args></command-args>"),
  user("<local-command-stdout>Set</local-command-stdout>"),
  user([text("<system-reminder>Mind the rules</system-reminder>"), text("Fix the build")]),
  {
    type: "attachment",
    attachment: { type: "prompt_snapshot", systemPrompt: ["You code."], tools: [{ name: "Bash" }] },
  },
  block("m1", { type: "thinking", thinking: "Hm" }, 1),
  block("m1", use("t1", "Bash", { command: "make" }), 1),
  result("t1", "Exit code 2\nno rule", true),
  block("m1", use("t2", "Read"), 40),
  result("t2", "Error: is this file's first word", false, { toolUseResult: { file: {} } }),
  block("m2", use("t3", "Agent", { prompt: "Look around", subagent_type: "Explore" })),
  result("t3", "Nothing there", false, { toolUseResult: { agentId: "a1" } }),
  block("m3", text("There is no Makefile.")),
  user("<command-name>/clean</command-name><command-args>all</command-args>"),
  block("m4", use("t4", "Bash")),
  result("t4", "Not now", true, { permissionDecision: { decision: "reject", source: "user_reject" } }),
  user([text("[Request interrupted by user for tool use]")]),
  user("Go on"),
  { ...block("m5", text("API Error: 529")), isApiErrorMessage: true },
]);
const HELPER = [
  user("Look around"),
  block("h1", use("t9", "Glob")),
  result("t9", "none"),
  block("h2", text("Nothing")),
];
const helper = (common: object) => thread("side", 10.1, HELPER, { isSidechain: true, ...common });

test.each([
  [
    "in a file of its own",
    { "a/agent-a1.jsonl": jsonLines(helper({ agentId: "a1" })), "s1.jsonl": jsonLines(SESSION) },
  ],
  ["among the session's lines", { "s1.jsonl": jsonLines(SESSION.toSpliced(11, 0, ...helper({}))) }],
])("a session with a sub-agent %s", async (_, files) => {
  const fork = SESSION.map((line) => ({ ...line, sessionId: "s2" }));
  const folder = folderWith({ ...files, "s2.jsonl": jsonLines([{ type: "summary", summary: "A build" }, ...fork]) });
  const { run, turns } = await importer();
  expect(await run(folder)).toMatchObject({ read: [{ format: "claude-code", new_turns: 3 }], problems: [] });
  const [fix, clean, last] = await turns();
  expect(fix).toMatchObject({
    agent: "claude-code",
    conversation_id: "s1",
    input: "Fix the build",
    output: "There is no Makefile.",
    outcome: "ok",
    tools: ["Bash"],
    usage: { input_tokens: 500, output_tokens: 80, cache_read_tokens: 450 },
    sub_agents: [{ name: "Explore", input: "Look around", output: "Nothing" }],
  });
  expect(callsOf(fix)).toEqual(["Bash failed", "Read ok", "Agent ok", "Glob ok"]);
  expect(fix.tool_calls[0]).toMatchObject({ exit_code: 2, duration_ms: 1000 });
  expect(clean).toMatchObject({ input: "/clean all", evidence: "aborted", tool_calls: [{ evidence: "denied" }] });
  expect(last).toMatchObject({ outcome: "failed", error: "API Error: 529", usage: null });
  expect((await run(folder)).read).toMatchObject([{ new_spans: 0 }]);
});

test("a session that was still running grows, and a sub-agent waits for its session", async () => {
  const { run, turns } = await importer();
  const alone = await run(fileWith(jsonLines(helper({ agentId: "a1" }))));
  expect(alone.skipped).toMatchObject([{ reason: "sub-agents without their session's file" }]);
  await run(fileWith(jsonLines(SESSION.slice(0, 7))));
  expect((await turns()).map(callsOf)).toEqual([["Bash unknown"]]);
  await run(fileWith(jsonLines(SESSION.slice(0, 13))));
  expect(await turns()).toMatchObject([
    { outcome: "ok", usage: { output_tokens: 60 }, tool_calls: [{ outcome: "failed" }, {}, {}] },
  ]);
});

test("a turn that its telemetry gave already is skipped", async () => {
  const { run, service } = await importer();
  const times = { startTimeUnixNano: `${START + 2990}000000`, endTimeUnixNano: `${START + 12_000}000000` };
  await service.send([trace().agent(1, null, { "session.id": "s1" }, times)]);
  const report = await run(join(folderWith({ "s1.jsonl": jsonLines(SESSION) }), "s1.jsonl"));
  expect(report).toMatchObject({ read: [{ new_turns: 2 }], skipped: [{ reason: "turns that were recorded already" }] });
});
