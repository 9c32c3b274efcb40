import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseJson5 } from "../../../src/features/connect/index.ts";
import { loadCapture } from "../../analysis/dialects/captures.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";

async function setUp(text: string) {
  const folder = temporaryFolder();
  const [home, data] = [join(folder, "home"), join(folder, "data")];
  mkdirSync(home);
  writeFileSync(join(home, "openclaw.json"), text);
  const service = await startTestService({ data });
  onTestFinished(async () => {
    await service.close();
    removeFolder(folder);
  });
  const place = ["--home", home, "--data", data];
  return {
    service,
    connect: ["connect", "openclaw", "--zero-code", "--url", service.url, ...place],
    disconnect: ["disconnect", ...place],
    read: () => readFileSync(join(home, "openclaw.json"), "utf8"),
  };
}

test("the exporter's settings deliver a turn under the agent's name, and disconnect puts the old ones back", async () => {
  const original = `// Mine.
{ plugins: { allow: ["openai"] }, diagnostics: { flags: ["x"], otel: { enabled: false, sampleRate: 0.2 } } }`;
  const { service, connect, disconnect, read } = await setUp(original);
  await spanwheelJson([...connect, "--agent", "ops", "--content"]);
  const written = read();
  const { plugins, diagnostics } = parseJson5(written);
  expect(plugins).toEqual({
    allow: ["diagnostics-otel", "openai"],
    entries: { "diagnostics-otel": { enabled: true } },
  });
  expect(diagnostics).toMatchObject({ enabled: true, flags: ["x"], otel: { enabled: true, captureContent: true } });
  expect(diagnostics.otel).not.toHaveProperty("sampleRate");

  const [body] = loadCapture("diagnostics-otel", "v2026.9-no-tool").bodies;
  const headers = { ...diagnostics.otel.headers, "content-type": "application/x-protobuf" };
  const send = () => fetch(`${diagnostics.otel.endpoint}/v1/traces`, { method: "POST", headers, body });
  expect((await send()).status).toBe(200);
  await service.settled();
  expect((await service.store.turns.list({}, { limit: 5 })).items).toMatchObject([{ agent: "ops" }]);

  expect(await spanwheelJson(connect)).toMatchObject({ agent: "ops", content: true, changes: [] });
  expect(read()).toBe(written);

  await spanwheelJson(disconnect);
  expect(await service.store.keys.list()).toMatchObject([{ revoked_at: expect.any(String) }]);
  expect(parseJson5(read())).toEqual(parseJson5(original));
  expect(read()).toContain("// Mine.");
});

test("an export to another backend is neither replaced nor disconnected", async () => {
  const original = '{ diagnostics: { otel: { enabled: true, endpoint: "http://127.0.0.1:1" } } }';
  const { connect, disconnect, read } = await setUp(original);
  expect(await spanwheel(connect)).toMatchObject({ code: 1, stderr: expect.stringContaining("exports elsewhere") });
  expect(await spanwheelJson(disconnect)).toMatchObject({ changes: [] });
  expect(read()).toBe(original);
});
