import { afterAll, beforeAll, expect, test } from "vitest";
import { CODE_MODE, callsOf } from "../agent/plugins/recorder/support/code-mode.ts";
import { spanwheelJson } from "../support/cli.ts";
import { clientOf, startTestService, type TestService } from "../support/service.ts";
import { byScenario, type ModelServer, type Reply, startModelServer, textOf } from "./support/model-server.ts";
import { createHome, type Gateway, type Home, startGateway } from "./support/openclaw.ts";

const run = (code: string): Reply => ({ calls: [["exec", { code }]] });
const play = byScenario(
  Object.fromEntries(Object.entries(CODE_MODE).map(([name, { scripts }]) => [name, scripts.map(run)])),
);

let model: ModelServer;
let home: Home;
let gateway: Gateway;
let service: TestService;
let reader: ReturnType<typeof clientOf>;

beforeAll(async () => {
  model = await startModelServer((request) => {
    const told = request.messages.findLast(({ role }) => role === "tool");
    const paused = told && /"status":"waiting".*?"runId":"([^"]+)"/.exec(textOf(told))?.[1];
    return paused ? { calls: [["wait", { runId: paused }]] } : play(request);
  });
  const codeMode = { enabled: true, timeoutMs: 60_000 };
  home = createHome(model.url, (config) => ({ ...config, tools: { ...config.tools, codeMode } }));
  service = await startTestService();
  const cli = (...args: string[]) => spanwheelJson([...args, "--data", service.data], { env: home.env });
  await cli("connect", "openclaw", "--url", service.url, "--no-content");
  reader = clientOf(service.url, (await cli("key", "create", "--scope", "read")).key);
  gateway = await startGateway(home);
});

afterAll(async () => {
  await gateway?.stop();
  await Promise.all([service?.close(), model?.close()]);
  home?.remove();
});

test.each(Object.entries(CODE_MODE))("%s: each call inside a script has its outcome", async (name, { calls }) => {
  const session = `agent:main:${name}`;
  expect(await gateway.ask(session, `scenario:${name}`)).toMatchObject({ answer: "done" });
  const turns = () => reader.trajectories(`conversation_id=${encodeURIComponent(session)}`);
  await expect.poll(turns).toMatchObject([{ complete: true, outcome: "ok" }]);
  expect(callsOf((await turns())[0])).toEqual(calls.toSorted());
});
