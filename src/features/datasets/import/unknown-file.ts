// Says what a file seems to be that is in none of the formats.
import { decodeText } from "../../../lib/decode-text.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import { formatMistakenForOtlp } from "../../../otlp/other-formats.ts";
import type { Recognition } from "./formats/index.ts";

export const KNOWN =
  "Spanwheel reads chat logs, Claude Code's and OpenClaw's transcripts, and traces from OTLP files, Jaeger, Tempo, Langfuse and Phoenix";
const SHOWN_FIELDS = 8;
const UNPACK = "unpack it and import the files";

/** The first that fits counts. */
const SIGNS: [sign: RegExp, seems: string][] = [
  [/^PAR1/, 'a Parquet file; export JSON Lines or CSV, or convert it with to_json(orient="records", lines=True)'],
  [/^PK.*(xl\/|\[Content_Types\])/s, "an Office file; save a sheet as CSV"],
  [/^PK/, `a zip archive; ${UNPACK}`],
  [/^.{257}ustar/s, `a tar archive; ${UNPACK}`],
  [/^(BZh\d|.7zXZ|7z¼)/s, "compressed with something other than gzip or zstd; unpack it first"],
  [/^SQLite format 3/, "a SQLite database; export its traces with the program that wrote it"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer; fetch the file itself with git lfs pull"],
  [/^%PDF/, "a PDF"],
  [/^\s*<(!doctype html|html)/i, "a web page; a download may have failed, or have needed a sign-in"],
  [/"mapping"\s*:\s*\{/, "an export of ChatGPT; write each conversation as a list of messages"],
  [/"chat_messages"\s*:/, "an export of Claude.ai; write each conversation as a list of messages"],
  [
    /"from"\s*:\s*"(human|gpt|system)"/,
    'a ShareGPT data set; rename "from" to "role", "value" to "content" and "gpt" to "assistant"',
  ],
  [/"type"\s*:\s*"session_meta"/, "a session of Codex; record Codex with spanwheel connect codex"],
  [/"(run_type|dotted_order)"\s*:/, "an export of LangSmith; have LangSmith send OTLP"],
  [/"mlflow\.(spanType|traceRequestId)"/, "a trace of MLflow; have MLflow send OTLP"],
  [/"schema_version"\s*:\s*"ATIF/, "an ATIF trajectory"],
  [
    /^\s*\{\s*"(name|columns|schema)"\s*:\s*[[{].*"context\.span_id"/s,
    'a dataframe by columns; save it with to_json(orient="records", lines=True)',
  ],
  [/^\s*\{\s*"type"\s*:\s*"(summary|file-history-snapshot)"/, "a Claude Code transcript without messages"],
  [/^\s*(\[\s*\]|\{\s*"(data|batches)"\s*:\s*(\[\s*\]|null))/, "an export with nothing in it"],
];

function seemsToBe(head: Buffer, { first, fault }: Recognition): string {
  const text = decodeText(head);
  const named = SIGNS.find(([sign]) => sign.test(text))?.[1] ?? formatMistakenForOtlp(text);
  if (named) return named;
  if (text.includes("\0")) return `a binary file. ${KNOWN}`;
  if (!first) return fault ? `damaged: ${messageOf(fault)}` : `text that is neither JSON nor a table. ${KNOWN}`;
  const names = Object.keys(first).map((name) => truncate(name, 30));
  const fields = names.slice(0, SHOWN_FIELDS).join(", ") + (names.length > SHOWN_FIELDS ? ", …" : "");
  return `records of another kind, with the fields ${fields || "(none)"}. ${KNOWN}`;
}

export const explainUnknown = (head: Buffer, seen: Recognition): string => `it seems to be ${seemsToBe(head, seen)}`;
