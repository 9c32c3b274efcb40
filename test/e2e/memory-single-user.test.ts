import { expect, onTestFinished, test } from "vitest";
import { SINGLE_USER } from "../../src/model/users.ts";
import { agentOn } from "../features/memory/support.ts";
import { spanwheelJson } from "../support/cli.ts";
import { startTestService } from "../support/service.ts";
import { byScenario, startModelServer } from "./support/model-server.ts";
import { createHome } from "./support/openclaw.ts";

test("with --single-user, a --local turn recalls and forgets the owner's memories, and its process exits", async () => {
  const service = await startTestService();
  onTestFinished(() => service.close());
  const model = await startModelServer(byScenario({ forget: [{ calls: [["forget", { all: true }]] }] }));
  onTestFinished(() => model.close());
  const entries = { "spanwheel-memory": { config: { deadlineMs: 14_000 } } };
  const home = createHome(model.url, (config) => ({ ...config, plugins: { ...config.plugins, entries } }));
  onTestFinished(home.remove);

  await agentOn(service.store, "main").configure();
  const memory = { agent: "main", user_id: SINGLE_USER, kind: "preference", content: "Drinks oolong." };
  await service.call("/v1/memories", memory);
  const flags = ["--memory", "--single-user", "--url", service.url, "--data", service.data];
  await spanwheelJson(["connect", "openclaw", ...flags], { env: home.env });

  await home.openclaw("agent", "--local", "--session-key", "agent:main:local", "-m", "scenario:forget");
  expect(JSON.stringify(model.requests.at(-1)?.messages)).toMatch(/Drinks oolong\..*Memories erased: 1\./);
});
