import { expect, onTestFinished, test, vi } from "vitest";
import { currentRelease } from "../../../src/agent/sdk/index.ts";
import { inProject, keptFolder, serviceWithOwner } from "../../support/projects.ts";
import { hanging, startRelay } from "../../support/relay.ts";

test("agents of one name in two projects keep their copies on disk apart, also when a key is replaced", async () => {
  const { service, owner } = await serviceWithOwner();
  const relay = await startRelay(service.url);
  onTestFinished(relay.close);
  vi.stubEnv("XDG_STATE_HOME", keptFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["shop", "bank"]) await owner.call("/v1/projects", { name });
  const shop = inProject(owner, "shop");
  const { id, digest } = await shop.call("/v1/agents/support/releases", { prompt: { text: "The shop's." } });
  await shop.call(`/v1/releases/${id}/approve`, { digest, acknowledge: ["unevaluated"], reason: "a test" });
  async function releaseIn(project: string, timeoutMs: number) {
    const { key } = await inProject(owner, project).call("/v1/keys", { scopes: ["agent"] });
    return (await currentRelease({ agent: "support", endpoint: relay.url, key, timeoutMs, onWarning() {} }))?.id;
  }

  expect(await releaseIn("shop", 20_000)).toBe(id);
  relay.fault = hanging;
  expect([await releaseIn("bank", 50), await releaseIn("shop", 50)]).toEqual([undefined, id]);
});
