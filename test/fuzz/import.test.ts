import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  dryRun,
  fixture,
  folderWith,
  importer,
  jsonLines,
  readJsonLines,
} from "../features/datasets/import/support.ts";
import { byteEdits, fieldEdits, PROGRAM_FAULT, runs, withEdits, withFields } from "./mutations.ts";

const sample = (name: string) => readFileSync(fixture(name));

test.each([
  ["traces", sample("collector/traces.jsonl")],
  ["traces.gz", gzipSync(sample("collector/traces.jsonl"))],
  ["traces.pb", sample("collector/traces.binpb")],
  ["traces.zst", sample("collector/traces.jsonl.zst")],
  ["session.jsonl", sample("openclaw/deleted.jsonl")],
  ["cold.jsonl", sample("openclaw/cold.jsonl")],
  ["tool_calls.jsonl", sample("flywheel/turn-1/tool_calls.jsonl")],
])("damaged bytes in %s give spans or a report", async (name, original) => {
  const path = join(folderWith(), name);
  const property = fc.asyncProperty(byteEdits, async (edits) => {
    writeFileSync(path, withEdits(original, edits));
    const { read, skipped, problems } = await dryRun(path);
    expect((read[0]?.spans ?? 0) + skipped.length + problems.length).toBeGreaterThan(0);
    expect(JSON.stringify(problems)).not.toMatch(PROGRAM_FAULT);
  });
  await fc.assert(property, runs(60));
});

const rows = readJsonLines(fixture("openclaw/rows.jsonl"));
const spawner = rows.find((row) => row.session_key === "agent:main:spawner").session_id;

test.each([
  ["session.jsonl", rows.flatMap((row) => (row.session_id === spawner && (row.event_json ?? row.event_zstd)) || [])],
  ["traces.jsonl", readJsonLines(fixture("collector/traces.jsonl"))],
  ["turns.jsonl", readJsonLines(fixture("flywheel/turn-1/turns.jsonl"))],
  ["tool_calls.jsonl", readJsonLines(fixture("flywheel/turn-1/tool_calls.jsonl"))],
])("fields of any type in %s are stored or reported", async (name, original) => {
  const { run } = await importer();
  const path = join(folderWith(), name);
  const property = fc.asyncProperty(fieldEdits, async (edits) => {
    writeFileSync(path, jsonLines(withFields(original, edits)));
    expect(JSON.stringify((await run(path)).problems)).not.toMatch(PROGRAM_FAULT);
  });
  await fc.assert(property, runs(60));
});
