import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { deriveTurns } from "../../../src/analysis/index.ts";
import { decodeJson, decodeProtobuf } from "../../../src/otlp/index.ts";

const ROOT = join(import.meta.dirname, "../../fixtures/captures");

export const capturesIn = (group: string) => readdirSync(join(ROOT, group));

export function loadCapture(group: string, name: string, encoding = "pb") {
  const read = (file: string) => readFileSync(join(ROOT, group, name, file));
  const bodies = readdirSync(join(ROOT, group, name))
    .filter((file) => new RegExp(`^\\d+\\.${encoding}`).test(file))
    .sort()
    .map((file) => (file.endsWith(".gz") ? gunzipSync(read(file)) : read(file)));
  const requests = bodies.map((body) => (encoding === "pb" ? decodeProtobuf : decodeJson)(body).spans);
  return { bodies, requests, expected: JSON.parse(read("expected.json").toString()) };
}

/** Every turn in some decoded requests, oldest first. */
export const turnsOf = (requests) =>
  [...Map.groupBy(requests.flat(), ({ traceId }) => traceId).values()]
    .flatMap((spans) => deriveTurns([{ owner: null, spans }], []))
    .map(({ trajectory }) => trajectory)
    .sort((a, b) => (a.started_at + a.id).localeCompare(b.started_at + b.id));

/** The same, after checking that it makes no difference when the spans come backwards or twice. */
export function turnsInAnyOrder(requests) {
  const turns = turnsOf(requests);
  expect(turnsOf([requests.flat().reverse()])).toEqual(turns);
  expect(turnsOf([...requests, ...requests.toReversed()])).toEqual(turns);
  return turns;
}

export const outcomesOf = (turn) => turn.tool_calls.map(({ name, outcome }) => `${name} ${outcome}`);

export const usageIn = ({ input_tokens, output_tokens }) =>
  input_tokens === null ? null : { input_tokens, output_tokens };
