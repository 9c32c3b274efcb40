import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { Spool } from "../../../../src/model/spool/spool.ts";
import { CODE_MODE, callsOf } from "../../../agent/plugins/recorder/support/code-mode.ts";
import { messages, otlpJson, START_MS, trace } from "../../../support/spans.ts";
import {
  dryRun,
  fixture,
  folderWith,
  importer,
  jsonLines,
  openClawHome,
  readJsonLines,
  writeRecordedSpool,
} from "./support.ts";

const TURNS = 19;
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => [name, readFileSync(join(folder, name)).toString("base64")]);

async function turnsFrom(path: string, options = {}) {
  const { run, turns } = await importer();
  expect((await run(path, options)).problems).toEqual([]);
  return turns();
}

const verdictsOf = (turns) =>
  Object.fromEntries(
    turns.map((turn) => [
      turn.run_id,
      {
        turn: [turn.agent, turn.kind, turn.conversation_id, turn.outcome, turn.output, turn.usage],
        calls: Object.fromEntries(
          turn.tool_calls.map((call) => [call.call_id, [call.name, call.outcome, call.exit_code]]),
        ),
        subAgents: turn.sub_agents.map(({ input, output, outcome }) => [input, output, outcome]),
      },
    ]),
  );

test("history gives the turns and outcomes that the recorder gave for the same runs", async () => {
  const history = await turnsFrom(openClawHome().home);
  const recorded = verdictsOf(await turnsFrom(writeRecordedSpool(folderWith())));
  // The one difference: the host does not store `isError` for a plugin tool that was called directly.
  const { calls } = Object.values(recorded).find((run) => run.calls.call_14_0);
  expect(calls.call_14_0).toEqual(["flagged", "failed", null]);
  calls.call_14_0[1] = "unknown";
  expect(history).toHaveLength(TURNS);
  expect(verdictsOf(history)).toEqual(recorded);
});

test("history in Code Mode gives the calls that the recorder gives", async () => {
  const turns = await turnsFrom(
    openClawHome((rows) => [...rows, ...readJsonLines(fixture("openclaw/code-mode.jsonl"))]).home,
  );
  // The evidence differs, since a transcript flags its errors.
  const outcomes = (calls: string[]) => calls.map((call) => call.split(" ", 2).join(" ")).sort();
  for (const [name, { calls }] of Object.entries(CODE_MODE)) {
    expect(outcomes(callsOf(turns.find(({ input }) => input === `scenario:${name}`)))).toEqual(outcomes(calls));
  }
});

test.each([true, false])("with content %s, an error that a tool returned as text is failed", async (content) => {
  const refuse = (rows) => {
    const { message } = rows.find((row) => row.event_json?.message?.toolCallId === "call_14_0").event_json;
    message.content = [{ type: "text", text: "Error: sold out" }];
    return rows;
  };
  const calls = (await turnsFrom(openClawHome(refuse).home, { content })).flatMap(({ tool_calls }) => tool_calls);
  const call = calls.find(({ call_id }) => call_id === "call_14_0");
  expect([call.evidence, JSON.stringify(call).includes("sold out")]).toEqual(["error_text", content]);
});

test("history holds failures, content and deleted sessions, with secrets masked", async () => {
  const turns = await turnsFrom(openClawHome().home);
  const asked = (input: string) => turns.filter((turn) => turn.input === input);
  expect(
    asked("scenario:exit3").map(({ conversation_id, tool_calls }) => [conversation_id, tool_calls[0].evidence]),
  ).toEqual(["main", "reset", "deleted"].map((name) => [`agent:main:${name}`, "exit_code"]));
  expect(asked("scenario:provider")).toMatchObject([{ outcome: "failed", error: "400 scripted failure", usage: null }]);
  expect(asked("scenario:files")[0].tool_calls[2]).toMatchObject({
    arguments: { path: "missing.txt" },
    error: "File not found: /home/user/workspace/missing.txt.",
  });
  expect(JSON.stringify(turns)).toContain("api_key=[masked]");
  expect(JSON.stringify(turns)).not.toContain("api_key=abcd");
});

test.each([
  ["history", () => openClawHome().home],
  ["a spool", () => writeRecordedSpool(folderWith())],
])("--no-content keeps the outcomes of %s and none of its text", async (_, make) => {
  const outcomes = (turns) => turns.map((turn) => [turn.outcome, turn.tool_calls.map(({ outcome }) => outcome)]);
  const bare = await turnsFrom(make(), { content: false });
  expect(outcomes(bare)).toEqual(outcomes(await turnsFrom(make())));
  expect(JSON.stringify(bare)).not.toMatch(/scenario:|missing\.txt|scripted failure|card declined/);
});

test("the home is left as it was, with no host running or with one", async () => {
  const { home, database } = openClawHome();
  const before = filesIn(home);
  await turnsFrom(home);
  expect(filesIn(home)).toEqual(before);

  using host = new DatabaseSync(database);
  host.exec("update session_windows set session_key = 'agent:main:renamed' where session_key = 'agent:main:chat'");
  expect((await turnsFrom(home)).map((turn) => turn.conversation_id)).toContain("agent:main:renamed");
});

test("a conversation that has grown adds only its new turns, and a running one waits", async () => {
  const main = readJsonLines(fixture("openclaw/rows.jsonl")).find((row) => row.session_key === "agent:main:main");
  const earlier = openClawHome((rows) =>
    rows.flatMap((row) =>
      row.session_id !== main.session_id
        ? row
        : row.seq > 14
          ? []
          : { ...row, ...(row.status && { status: "running" }) },
    ),
  );
  const { run, turns } = await importer();
  expect(await run(earlier.home)).toMatchObject({
    read: [{ new_turns: TURNS - 4 }],
    skipped: [{ reason: "turns that are still running", count: 1 }],
  });
  const { home } = openClawHome();
  expect((await run(home)).read).toMatchObject([{ new_turns: 4 }]);
  expect((await run(home)).read).toMatchObject([{ new_spans: 0 }]);
  expect(await turns()).toEqual(await turnsFrom(home));
});

test.each(["delivered", "still in the spool"])("turns that the recorder has, %s, count once", async (state) => {
  const { run, turns } = await importer();
  const { home } = openClawHome();
  const spool = writeRecordedSpool(state === "delivered" ? folderWith() : join(home, "spanwheel", "spool"));
  if (state === "delivered") await run(spool);
  expect((await run(home)).read.at(-1)).toMatchObject({ format: "openclaw", new_spans: 0 });
  expect(await turns()).toHaveLength(TURNS);
  expect(new Spool(spool).segments()).toHaveLength(1);
});

test.each([null, "n/a"])(
  "a spool file whose span starts at %s is damaged, and gives no turn from 1970",
  async (start) => {
    const [span] = readJsonLines(fixture("openclaw/recorded.jsonl"));
    const spool = new Spool(folderWith());
    spool.write({ resource: {}, spans: [{ ...span, start }] });
    expect(await dryRun(spool.folder)).toMatchObject({
      read: [{ spans: 0 }],
      problems: [{ message: "this spool file is damaged" }],
    });
  },
);

test("damage in one place costs only what was there", async () => {
  const { home, database } = openClawHome();
  rmSync(join(home, "agents/main/sessions/cold"), { recursive: true });
  const spool = new Spool(writeRecordedSpool(join(home, "spanwheel", "spool")));
  writeFileSync(join(spool.folder, spool.segments()[0].name), "x");
  const { run, turns } = await importer();
  expect((await run(home)).problems.map(({ message }) => message)).toEqual([
    "this spool file is damaged",
    "no such file or folder",
  ]);
  expect(await turns()).toHaveLength(TURNS - 1);

  writeFileSync(database, "not a database, and long enough to be looked at");
  expect(await dryRun(join(home, "agents"))).toMatchObject({
    read: [{ new_turns: 1 }],
    problems: [{ message: "file is not a database" }],
  });
});

const event = (second: number, message: object) => ({
  type: "message",
  id: `e${second}`,
  timestamp: new Date(START_MS + second * 1000).toISOString(),
  message,
});
const header = { type: "session", id: "s1", timestamp: new Date(START_MS).toISOString() };
const user = (second: number, content: string) => event(second, { role: "user", content });
const says = (second: number, text: string, more = {}) =>
  event(second, { role: "assistant", content: [{ type: "text", text }], stopReason: "stop", ...more });
const calls = (second: number, more = {}) =>
  event(second, {
    role: "assistant",
    content: [{ type: "toolCall", id: "c", name: "exec" }],
    stopReason: "toolUse",
    ...more,
  });
const returns = (second: number, details: object, more = {}) =>
  event(second, { role: "toolResult", toolCallId: "c", toolName: "exec", content: [], details, ...more });
const fileHome = (text: string) =>
  folderWith({
    "agents/ops/sessions/sessions.json": JSON.stringify({ "agent:ops:main": { sessionId: "s1" } }),
    "agents/ops/sessions/s1.jsonl": text,
    "agents/ops/sessions/s1.trajectory.jsonl": "not a transcript",
  });

test("transcript files without run ids are split at the user's messages", async () => {
  const madeUp = returns(8, { openclawSyntheticMissingToolResult: true }, { isError: true });
  const events = [
    ...[
      header,
      user(1, "[Thu 2026-01-15 12:00 UTC] Hi"),
      says(2, "Hello"),
      says(3, "Hello", { model: "delivery-mirror" }),
    ],
    ...[
      user(4, "Read HEARTBEAT.md if it exists"),
      says(5, "HEARTBEAT_OK"),
      user(6, "Run it"),
      calls(7),
      madeUp,
      user(9, "Well?"),
    ],
  ];
  const turns = await turnsFrom(fileHome(jsonLines(events)));
  expect(turns.map((turn) => [turn.kind, turn.input, turn.outcome, turn.model_calls.length])).toEqual([
    ["user", "Hi", "ok", 1],
    ["heartbeat", null, "ok", 1],
    ["user", "Run it", "unknown", 1],
    ["user", "Well?", "unknown", 0],
  ]);
  expect(turns[2]).toMatchObject({
    conversation_id: "agent:ops:main",
    harness_agent: "ops",
    tool_calls: [{ evidence: "cut_off" }],
  });
});

test("a message that steers a run starts no turn", async () => {
  const run = { __openclaw: { runId: "r" } };
  const events = [
    header,
    user(1, "Go"),
    calls(2, run),
    returns(3, { exitCode: 0 }, run),
    user(4, "Faster"),
    says(5, "Done", run),
  ];
  expect(await turnsFrom(fileHome(jsonLines(events)))).toMatchObject([{ input: "Go", output: "Done" }]);
});

test("a bad line leaves its turn incomplete until the file is mended", async () => {
  const lines = jsonLines([header, user(1, "Go"), calls(2), returns(3, { exitCode: 3 }), says(4, "Failed")]);
  const { run, turns } = await importer();
  expect((await run(fileHome(`${lines.replace('"exitCode":3', "")}{\n`))).problems).toMatchObject([{ line: 6 }]);
  expect(await turns()).toMatchObject([{ complete: false, output: "Failed", tool_calls: [{ outcome: "unknown" }] }]);
  await run(fileHome(lines));
  expect(await turns()).toMatchObject([{ complete: true, tool_calls: [{ outcome: "failed" }] }]);
});

test("without run ids, a recorded turn is known by its conversation and time", async () => {
  const recorded = (conversation: string, start: number) =>
    trace().agent(
      1,
      null,
      { "gen_ai.conversation.id": conversation, "gen_ai.input.messages": messages("user", "live") },
      { start },
    );
  const { run, turns } = await importer();
  await run(
    folderWith({
      live: JSON.stringify(otlpJson([recorded("agent:ops:other", 1100), recorded("agent:ops:main", 3100)])),
    }),
  );
  await run(
    fileHome(jsonLines([header, user(1, "First"), says(2, "a"), user(3, "Second"), says(4, "b"), user(5, "Third")])),
  );
  expect((await turns()).map(({ input }) => input)).toEqual(["First", "live", "live", "Third"]);
});

test("a turn that OpenClaw's own exporter reported is known by its time", async () => {
  const { run, turns } = await importer();
  await run(fixture("openclaw/diagnostics-otel.pb"));
  const [{ started_at, duration_ms }] = await turns();
  const [start, length] = [Math.round((Date.parse(started_at) - START_MS) / 1000), Math.ceil(duration_ms / 1000)];
  const events = [header, user(start - 1, "Exported"), says(start + length, "a"), user(start + length + 60, "Later")];
  await run(fileHome(jsonLines(events)));
  expect((await turns()).map(({ input }) => input)).toEqual([null, "Later"]);
});

test("a transcript on its own is read past a title, and an unknown role is reported", async () => {
  const text = `Title\n${jsonLines([header, event(1, { role: "User", content: "Hi" }), says(2, "Hello")])}`;
  expect(await dryRun(folderWith({ "copy.txt": text }))).toMatchObject({
    read: [{ new_turns: 1 }],
    problems: [{ line: 1 }, { line: 3, message: "the message's role is unknown" }],
  });
});
