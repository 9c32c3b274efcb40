import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { captureJson, snapshot } from "../../../../src/model/recording/content.ts";
import { resolveSettings } from "../../../../src/model/recording/settings.ts";

const capture = (value: unknown, limit = 1000) => {
  const { json, cut } = captureJson(snapshot(value), limit);
  return { value: JSON.parse(json), cut };
};

describe("captured content", () => {
  test("is always valid JSON within the limit, and says when it was cut", async () => {
    const values = fc.jsonValue({ stringUnit: "binary", depthSize: "large" });
    await fc.assert(
      fc.property(fc.array(values, { maxLength: 30 }), fc.integer({ min: 256, max: 2000 }), (value, limit) => {
        const { json, cut } = captureJson(snapshot(value), limit);
        expect(json.length).toBeLessThanOrEqual(limit);
        expect(cut).toBe(JSON.stringify(JSON.parse(json)) !== JSON.stringify(value));
      }),
      { seed: 2, numRuns: 200 },
    );
  });

  test("keeps the short fields beside a long output, and whole emoji", () => {
    const { value, cut } = capture({ content: [{ text: "😀".repeat(50_000) }], details: { exitCode: 3 } });
    expect(value).toEqual({ content: [{ text: expect.stringMatching(/^(😀){400,}…$/u) }], details: { exitCode: 3 } });
    expect(cut).toBe(true);
  });

  test("masks by name and by form, also a secret that the cut would split", () => {
    const token = `ghp_${"a1".repeat(18)}`;
    expect(capture({ apiKey: "plain", max_tokens: 5, note: `use ${token}` }).value).toEqual({
      apiKey: "[masked]",
      max_tokens: 5,
      note: "use [masked]",
    });
    expect(capture(`${"x".repeat(980)} ${token} ${"y".repeat(99)}`).value).not.toContain("ghp_");
  });

  test("masks numbers and lists under a secret's name, as it would in JSON text", () => {
    const given = { password: 123456789, "set-cookie": ["sid=1", ""], token: 7, credentials: [{ user: "ada" }] };
    const masked = { ...given, password: "[masked]", "set-cookie": ["[masked]", ""] };
    expect([capture(given).value, JSON.parse(capture(JSON.stringify(given)).value)]).toEqual([masked, masked]);
  });

  test("leaves out what cannot be text", () => {
    const odd = { big: 2n ** 64n, image: { mimeType: "image/png", data: "AAAA" }, bytes: Buffer.from("x"), run() {} };
    expect(capture(Object.assign(odd, { self: odd }))).toEqual({
      value: {
        big: "18446744073709551616",
        image: { mimeType: "image/png", data: "[left out]" },
        bytes: "[left out]",
        self: "[left out]",
      },
      cut: true,
    });
  });
});

describe("settings", () => {
  const resolve = (config, env = {}) => resolveSettings(config, env, { name: "openclaw", stateDir: "/state" });

  test("by default nothing is sent and no content is kept", () => {
    expect(resolve({}).settings).toMatchObject({ url: undefined, content: false, spoolDir: "/state/spanwheel/spool" });
  });

  test.each([
    [{ endpoint: "http://a:1" }, { SPANWHEEL_ENDPOINT: "http://b" }, "http://a:1/v1/traces"],
    [{ endpoint: "https://a/otel/v1/traces/" }, {}, "https://a/otel/v1/traces"],
    [{}, { SPANWHEEL_ENDPOINT: "http://b/", OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://c" }, "http://b/v1/traces"],
    [
      {},
      { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://c/own", OTEL_EXPORTER_OTLP_ENDPOINT: "http://d" },
      "http://c/own",
    ],
    [{}, { OTEL_EXPORTER_OTLP_ENDPOINT: "http://d" }, "http://d/v1/traces"],
  ])("the endpoint of %j and %j is %s", (config, env, url) => {
    expect(resolve(config, env).settings.url).toBe(url);
  });

  test("false in the config wins over the environment", () => {
    expect(resolve({ content: false }, { SPANWHEEL_CONTENT: "true" }).settings.content).toBe(false);
    expect(resolve({}, { SPANWHEEL_CONTENT: "On" }).settings.content).toBe(true);
  });

  test("an unusable endpoint is named, and spans go nowhere else instead", () => {
    expect(resolve({ endpoint: "localhost:4318" }, { OTEL_EXPORTER_OTLP_ENDPOINT: "http://d" })).toMatchObject({
      settings: { url: undefined },
      problems: ["endpoint is ignored: it must be an http or https URL"],
    });
  });
});
