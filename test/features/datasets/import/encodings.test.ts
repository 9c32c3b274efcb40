import { join } from "node:path";
import { expect, test } from "vitest";
import { otlpJson, trace } from "../../../support/spans.ts";
import { folderWith, importer, jsonLines } from "./support.ts";

const ENCODINGS = {
  "Windows-1252": (text) => Buffer.from(text, "latin1"),
  "UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

test.each(Object.entries(ENCODINGS))("files that Windows saved in %s are read", async (_, encode) => {
  // Long enough to be read in several pieces.
  const spans = [trace().agent(1, null, { padding: "é".repeat(70_000), "gen_ai.conversation.id": "café" })];
  const message = (role, id) => ({
    type: "message",
    id,
    timestamp: "2026-03-01T10:00:00Z",
    message: { role, content: [{ type: "text", text: "hé" }], stopReason: "stop" },
  });
  const files = {
    "traces.json": JSON.stringify(otlpJson(spans), null, 1),
    "session.jsonl": jsonLines([{ type: "session", id: "thé" }, message("user", "1"), message("assistant", "2")]),
    "turn/turns.jsonl": jsonLines([{ kind: "task", text: "Grüße" }]),
    "turn/conversation_id": "Zürich",
  };
  const folder = folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, encode(text)])));
  const { run, turns } = await importer();
  expect((await run(["traces.json", "session.jsonl", "turn"].map((name) => join(folder, name)))).problems).toEqual([]);
  expect((await turns()).map(({ conversation_id, input }) => [conversation_id, input]).sort()).toEqual([
    ["Zürich", "Grüße"],
    ["café", null],
    ["thé", "hé"],
  ]);
});
