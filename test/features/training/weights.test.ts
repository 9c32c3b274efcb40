import { expect, onTestFinished, test } from "vitest";
import { currentRelease } from "../../../src/agent/sdk/index.ts";
import { makeKey } from "../../support/operator.ts";
import { answering, startRelay } from "../../support/relay.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";
import { runCycles } from "../loop/rollouts/support.ts";
import { trainingService, WEIGHTS } from "./support.ts";

const { service, op, prepare } = await trainingService();
const { weights_digest } = WEIGHTS;
const OTHER = `sha256:${"cd".repeat(32)}`;

/** One answer serves as the list of models and as a completion. */
async function endpointListing(data: object[]) {
  const endpoint = await startRelay("");
  onTestFinished(endpoint.close);
  const list = (models: object[]) => {
    endpoint.fault = answering(
      200,
      { data: models, choices: [{ message: { content: "yes" } }] },
      { "content-type": "application/json" },
    );
  };
  list(data);
  return Object.assign(endpoint, { list, model: { name: "tuned", base_url: `${endpoint.url}/v1`, weights_digest } });
}

test("other weights under the same name are another release", async () => {
  const { model } = await endpointListing([]);
  const digests = [model, { ...model, weights_digest: OTHER }, { ...model, weights_digest: undefined }].map(
    async (one) => (await op.propose("named", { model: one })).digest,
  );
  expect(new Set(await Promise.all(digests)).size).toBe(3);
  const byHost = { name: "tuned", provider: "openai", weights_digest };
  for (const bad of [byHost, { ...model, weights_digest: "abab" }])
    expect((await op.post("/v1/agents/named/releases", { model: bad })).status).toBe(400);
});

test("the SDK gives a release only while its endpoint lists its weights", async () => {
  const endpoint = await endpointListing([]);
  const { id } = await op.approve(await op.propose("sdk", { model: endpoint.model }));
  const [{ key }, spoolDir, warnings] = [await makeKey(service.store, { scopes: ["agent"] }), temporaryFolder(), []];
  onTestFinished(() => removeFolder(spoolDir));
  const options = { agent: "sdk", endpoint: service.url, key, spoolDir, maxAgeMs: 0, timeoutMs: 20_000 };
  const given = async (data?: object[]) => {
    if (data) endpoint.list(data);
    return (await currentRelease({ ...options, onWarning: (line) => warnings.push(line) }))?.id ?? null;
  };

  expect(await given([{ id: weights_digest, aliases: [weights_digest, "tuned"] }])).toBe(id);
  expect(await given([{ id: "tuned", aliases: [OTHER] }])).toBeNull();
  endpoint.fault = answering(503);
  expect(await given()).toBeNull();
  expect(
    await given([
      { id: "tuned", root: "/a" },
      { id: weights_digest, root: "/b" },
    ]),
  ).toBeNull();
  expect(
    await given([
      { id: "tuned", root: "/a" },
      { id: weights_digest, root: "/a" },
    ]),
  ).toBe(id);
  expect(warnings).toEqual([expect.stringContaining("[endpoint_other_weights]")]);
});

test("replay does not take other weights for the release's", async () => {
  const endpoint = await endpointListing([{ id: "tuned" }]);
  await prepare("replayed", { agent_model: { name: "present", base_url: endpoint.model.base_url } });
  const candidate = (await op.propose("replayed", { model: endpoint.model })).id;
  onTestFinished(runCycles(service.store));
  async function measured() {
    const { id } = await op.call("/v1/agents/replayed/cycles", { candidate });
    await expect.poll(async () => (await service.store.cycles.get(id))?.ending).not.toBeNull();
    return (await service.store.cycles.get(id)).ending;
  }
  expect(await measured()).toMatchObject({
    status: "not_scored",
    note: expect.stringContaining("does not serve tuned"),
  });
  endpoint.list([{ id: "tuned", aliases: [weights_digest] }]);
  expect((await measured()).status).toBe("measured");
});
