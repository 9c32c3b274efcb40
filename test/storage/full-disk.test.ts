import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { serveProcess } from "../support/cli.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { OK, otlpJson, trace } from "../support/spans.ts";

const turn = () => {
  const { agent, tool } = trace();
  return [agent(1, null), tool(2, 1, "t", {}, { status: OK })];
};

// A limit on the size of the process's files fails its writes as a full disk does, and needs no privilege.
test.runIf(process.platform === "linux")("a full disk gives 503, keeps reads going, and ends by itself", async () => {
  const data = temporaryFolder();
  const service = await serveProcess(data, ["--log-level", "silent"]);
  onTestFinished(async () => {
    await service.stop();
    removeFolder(data);
  });
  const limitFiles = (bytes: string) => execFileSync("prlimit", [`--pid=${service.pid}`, `--fsize=${bytes}:`]);
  const calls = async () => (await service.get("/v1/stats/tools")).items[0].calls;
  await service.send(turn());
  await expect.poll(calls).toBe(1);

  limitFiles("1");
  const spans = turn();
  const refused = await service.post("/v1/traces", otlpJson(spans));
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
  expect((await service.request("/readyz")).status).toBe(503);
  expect(await calls()).toBe(1);

  limitFiles("unlimited");
  await service.send(spans);
  expect((await service.request("/readyz")).status).toBe(200);
  await expect.poll(calls).toBe(2);
});
