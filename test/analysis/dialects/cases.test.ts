import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { decodeJson } from "../../../src/otlp/index.ts";
import { dropped, judged } from "../../features/privacy/dropped.ts";
import { turnsInAnyOrder, turnsOf } from "./captures.ts";

const ROOT = join(import.meta.dirname, "../../fixtures/cases");

describe.each(readdirSync(ROOT).filter((file) => file.endsWith(".json")))("%s", (file) => {
  const text = readFileSync(join(ROOT, file), "utf8");
  const { turns, ...sample } = JSON.parse(text, (_, value) => (value?.one_of ? expect.toBeOneOf(value.one_of) : value));
  const requests = sample.requests.map((request) => decodeJson(Buffer.from(JSON.stringify(request))).spans);

  test("gives the right turns in any order", () => {
    expect(turnsInAnyOrder(requests)).toMatchObject(turns);
  });

  test("gives the same verdicts with its content dropped", () => {
    expect(turnsOf(requests.map((spans) => dropped(spans))).map(judged)).toEqual(turnsOf(requests).map(judged));
  });
});
