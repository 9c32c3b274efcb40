import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { BY_DEFAULT } from "../../../../src/model/content-policy.ts";
import { encodeProtobuf } from "../../../../src/otlp/index.ts";
import { attributes, decoded, otlpJson, result, trace } from "../../../support/spans.ts";
import { dryRun, fixture, folderWith, importer, jsonLines } from "./support.ts";

const turn = (text = "") => {
  const { agent, tool } = trace();
  return [agent(1, null), tool(2, 1, "exec", result({ exit_code: 3, text }))];
};
const turns = [turn('a } " \\'), turn("{"), turn()];
const requests = turns.map((spans) => otlpJson(spans));
const lines = jsonLines(requests);
const protobuf = Buffer.concat(turns.map((spans) => encodeProtobuf(decoded(spans))));
const fileOf = (data: string | Uint8Array) => join(folderWith({ traces: data }), "traces");

test.each(
  Object.entries({
    "one JSON request": JSON.stringify(otlpJson(turns.flat())),
    "JSON Lines": lines,
    "JSON Lines saved on Windows": `\ufeff${lines.replaceAll("\n", "\r\n\r\n")}`,
    "indented requests": requests.map((request) => JSON.stringify(request, null, 2)).join("\n"),
    "a list of requests": JSON.stringify(requests, null, 2),
    "joined protobuf requests": protobuf,
    "gzip members": Buffer.concat(requests.map((request) => gzipSync(jsonLines([request])))),
    "zstd frames": Buffer.concat(requests.map((request) => zstdCompressSync(jsonLines([request])))),
    "gzipped protobuf": gzipSync(protobuf),
  }),
)("reads %s, whatever the file is called", async (_, data) => {
  const { run, turns: stored } = await importer();
  const { read, problems } = await run(fileOf(data));
  expect(problems).toEqual([]);
  expect(read).toEqual([{ format: "otlp", sources: 1, spans: 6, new_spans: 6, new_turns: null }]);
  expect((await stored()).map(({ tool_calls }) => tool_calls[0].exit_code)).toEqual([3, 3, 3]);
});

test("zstd frames that cross read boundaries are all read", async () => {
  const large = Array.from({ length: 12 }, () => otlpJson(turn(randomBytes(40_000).toString("base64"))));
  const { read, problems } = await dryRun(
    fileOf(Buffer.concat(large.map((one) => zstdCompressSync(jsonLines([one]))))),
  );
  expect([read[0].spans, problems]).toEqual([24, []]);
});

// Written by the Collector's file exporter 0.165.0: traces, metrics, logs, traces.
test.each(["traces.jsonl", "traces.jsonl.zst", "traces.binpb", "traces.binpb.zst"])(
  "reads the Collector's %s",
  async (name) => {
    const { run, turns: stored } = await importer();
    const { skipped, problems } = await run(fixture("collector", name));
    expect((await stored()).map(({ input, complete, tool_calls }) => [input, complete, tool_calls[0].outcome])).toEqual(
      [
        ["Grüße", true, "failed"],
        [null, true, "ok"],
      ],
    );
    const others = [...skipped.map(({ reason }) => reason), ...problems.map(({ message }) => message)];
    expect(others).toEqual([expect.stringContaining("metrics"), expect.stringContaining("logs")]);
    expect(problems).toHaveLength(name.includes("binpb") ? 2 : 0);
  },
);

test("log records that tell of an agent's work make turns, once", async () => {
  const told = {
    timeUnixNano: "1768478400000000000",
    attributes: attributes({ "conversation.id": "c", prompt: "Hi" }),
  };
  const logRecords = ["codex.user_prompt", "codex.startup_phase"].map((eventName) => ({ ...told, eventName }));
  const file = fileOf(jsonLines([{ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }]));
  const { run, turns: stored } = await importer();
  for (const _ of [1, 2]) expect((await run(file)).problems).toEqual([]);
  expect(await stored()).toMatchObject([{ input: "Hi", conversation_id: "c" }]);
});

test("each bad line is reported by its number and the rest is kept", async () => {
  const [first, second, third] = lines.trim().split("\n");
  const badSpan = JSON.stringify(otlpJson([{ ...turn()[0], traceId: "xyz" }, turn()[0]]));
  const text = [
    "Exported on Monday",
    first,
    second.slice(0, 61),
    second,
    '{"resourceSpans":[',
    third,
    '{"a":1}',
    badSpan,
    "{]}",
  ];
  const { read, problems } = await dryRun(fileOf(text.join("\n")));
  expect(read[0].spans).toBe(7);
  expect(problems.map(({ line }) => line)).toEqual([1, 3, 5, 7, 8, 9]);
});

test.each([
  ["protobuf", protobuf.subarray(0, -5), "the file ends in the middle of record 3"],
  ["gzip", gzipSync(lines, { level: 0 }).subarray(0, -50), "the request that starts here is not complete JSON"],
])("a cut %s file keeps what came before the cut", async (_, data, message) => {
  const { read, problems } = await dryRun(fileOf(data));
  expect([read[0].spans, problems]).toMatchObject([4, [{ message }]]);
});

test("a line past the limit is refused alone", async () => {
  const [first, second] = requests.map((request) => gzipSync(jsonLines([request])));
  const mebibyte = gzipSync(Buffer.alloc(2 ** 20, "x"));
  const { read, problems } = await dryRun(
    fileOf(Buffer.concat([first, ...Array(65).fill(mebibyte), gzipSync("\n"), second])),
  );
  expect([read[0].spans, problems]).toMatchObject([4, [{ line: 2, message: "the line is larger than 64 MiB" }]]);
});

test("a second import writes nothing, in another encoding too", async () => {
  const { run, store, turns: stored } = await importer();
  await run(fileOf(lines));
  const before = [await stored(), await store.traces.lastArrival()];
  expect((await run([fileOf(lines), fileOf(protobuf)], { agent: "other" })).read).toMatchObject([
    { spans: 12, new_spans: 0 },
  ]);
  expect([await stored(), await store.traces.lastArrival()]).toEqual(before);
});

test.each([
  ["masks", { mask_personal: ["email"] }],
  ["drops", { content: "drop" }],
  ["masks for one agent", { agent: "given", mask_personal: ["email"] }],
])("a second import finds nothing new where a policy %s", async (_, policy) => {
  const { run, store, turns: stored } = await importer();
  await store.policies.set({ ...BY_DEFAULT, ...policy }, "test");
  const paths = [fileOf(jsonLines([otlpJson(turn("ann@example.com"))])), fixture("flywheel")];
  await run(paths, { agent: "given" });
  expect(JSON.stringify(await stored())).not.toContain("ann@example.com");
  expect((await run(paths, { agent: "given" })).read).toMatchObject([{ new_spans: 0 }, { new_spans: 0 }]);

  await store.policies.remove(policy.agent ?? "*", "test");
  expect((await run(paths, { agent: "given" })).read[0].new_spans).toBeGreaterThan(0);
});

test("a folder is searched once, and what else it holds is counted", async () => {
  const folder = folderWith({
    "a/1.json": lines,
    "a/b/2.pb.gz": gzipSync(protobuf),
    "notes.md": "# Notes",
    "new.json": "",
  });
  symlinkSync(folder, join(folder, "a/loop"));
  expect(await dryRun(folder)).toMatchObject({
    read: [{ sources: 2, spans: 12 }],
    skipped: [
      { reason: "empty files", count: 1 },
      { reason: "files in no known format", count: 1 },
    ],
    problems: [],
  });
  expect((await dryRun(join(folder, "notes.md"))).problems[0].message).toMatch(/^it seems to be text/);
});

test("--agent names the spans that name no agent", async () => {
  const { run, turns: stored } = await importer();
  await run(fileOf(jsonLines([requests[0], otlpJson(turns[1], { "spanwheel.agent": "own" })])), { agent: "given" });
  expect((await stored()).map(({ agent }) => agent).sort()).toEqual(["given", "own"]);
});

test("--no-content refuses an OTLP file instead of storing its content", async () => {
  const { run, turns: stored } = await importer();
  const { problems } = await run(fileOf(readFileSync(fixture("collector/traces.jsonl"))), { content: false });
  expect([problems[0].message, await stored()]).toEqual([expect.stringContaining("--no-content"), []]);
});
