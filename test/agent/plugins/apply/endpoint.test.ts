import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { answering, hanging, nextPoll } from "../../../support/relay.ts";
import { agentsOfService, loadApply, PROMPT, shared, startEndpoint } from "./support.ts";

const newAgent = agentsOfService();
const APPLIED = { providerOverride: "spanwheel", modelOverride: "tuned", appendSystemContext: expect.any(String) };

async function serving(settingsFor = (_origin: string) => ({}), model = {}, options = {}) {
  const [agent, endpoint] = [await newAgent(), await startEndpoint()];
  await agent.release({ prompt: PROMPT, model: { ...endpoint.model, ...model } });
  return { ...agent, endpoint, host: loadApply({ ...agent.settings, ...settingsFor(endpoint.url) }, options) };
}

test("the provider answers for its own id and the approved model only", async () => {
  const { host, endpoint } = await serving(undefined, { context_window: 32_000, max_tokens: 900 });
  await expect.poll(host.turn).toEqual(APPLIED);
  const { resolveDynamicModel, prepareRuntimeAuth } = host.provider;
  const model = resolveDynamicModel({ provider: "spanwheel", modelId: "tuned" });
  expect(model).toMatchObject({ baseUrl: endpoint.model.base_url, contextWindow: 32_000, maxTokens: 900 });
  expect(resolveDynamicModel({ provider: "spanwheel", modelId: "another" })).toBeUndefined();
  expect(resolveDynamicModel({ provider: "mock", modelId: "tuned" })).toBeUndefined();
  expect(await prepareRuntimeAuth({ provider: "mock", model })).toBeUndefined();
});

test("a key goes to its own origin and to no other", async () => {
  const { host, endpoint, relay, release } = await serving((origin) => ({
    modelKeys: { [`${origin}/v1/`]: "secret" },
  }));
  const keyOfTurn = async () => {
    await expect.poll(host.turn).toEqual(APPLIED);
    const model = host.provider.resolveDynamicModel({ provider: "spanwheel", modelId: "tuned" });
    return (await host.provider.prepareRuntimeAuth({ provider: "spanwheel", model })).apiKey;
  };
  expect(await keyOfTurn()).toBe("secret");
  expect(endpoint.requests[0]).toMatchObject({ path: "/v1/models", headers: { authorization: "Bearer secret" } });

  const unlisted = await startEndpoint();
  await release({ prompt: PROMPT, model: unlisted.model });
  await nextPoll(unlisted);
  expect(await keyOfTurn()).toBe("none");
  expect(unlisted.requests[0].headers).not.toHaveProperty("authorization");
  expect(JSON.stringify([relay.requests, host.lines, process.env])).not.toContain('secret"');
});

test.each([
  ["anthropic-messages", "x-api-key"],
  ["google-generative-ai", "x-goog-api-key"],
])("the probe of %s sends the key as %s", async (api, header) => {
  const { host, endpoint } = await serving((origin) => ({ modelKeys: { [origin]: "secret" } }), { api });
  await expect.poll(host.turn).toEqual(APPLIED);
  expect(endpoint.requests[0].headers[header]).toBe("secret");
});

test.each([
  ["endpoint_down", (response) => response.destroy()],
  ["endpoint_down", answering(503)],
  ["endpoint_unauthorized", answering(401)],
  ["endpoint_redirect", answering(302, "", { location: "/elsewhere" })],
])("%s applies neither half until a probe succeeds, with the service down too", async (reason, fault) => {
  const { host, endpoint, relay } = await serving();
  await expect.poll(host.turn).toEqual(APPLIED);
  relay.close();
  endpoint.fault = fault;
  await nextPoll(endpoint);
  await nextPoll(endpoint);
  expect([await host.turn(), host.reasons().sort()]).toEqual([{}, [reason, "service_unreachable"]]);
  endpoint.fault = answering(404);
  await expect.poll(host.turn).toEqual(APPLIED);
  expect(endpoint.requests.map(({ path }) => path)).not.toContain("/elsewhere");
});

test("a probe that ends after a rollback does not bring the release back", async () => {
  const { host, endpoint, rollback } = await serving();
  await expect.poll(host.turn).toEqual(APPLIED);
  const held = await new Promise((resolve) => Object.assign(endpoint, { fault: resolve }));
  await rollback();
  await expect.poll(host.turn).toEqual({});
  host.service.stop();
  answering(200)(held);
  await sleep(100);
  expect(shared.watcher?.usable).toBeNull();
});

test("a replaced release stops while its successor is still being probed", async () => {
  const [{ host, release }, slow] = [await serving(), await startEndpoint()];
  await expect.poll(host.turn).toEqual(APPLIED);
  slow.fault = hanging;
  await release({ model: slow.model });
  await expect.poll(() => slow.requests).toHaveLength(1);
  expect(await host.turn()).toEqual({});
});

test("with the model switched off, the endpoint is never called", async () => {
  const { host, endpoint, relay } = await serving(() => ({ applyModel: false }));
  await expect.poll(host.turn).toEqual({ appendSystemContext: expect.any(String) });
  await nextPoll(relay);
  expect(endpoint.requests).toEqual([]);
});

test("a provider of the same id in the host's config would win, so nothing is applied", async () => {
  const { host } = await serving(undefined, {}, { host: { models: { providers: { spanwheel: {} } } } });
  expect([await host.turn(), host.reasons()]).toEqual([{}, ["provider_shadowed"]]);
});

test("a release with weights applies only while its endpoint lists them", async () => {
  const weights_digest = `sha256:${"ab".repeat(32)}`;
  const { host, endpoint } = await serving(undefined, { weights_digest });
  await expect.poll(async () => [await host.turn(), host.reasons()]).toEqual([{}, ["endpoint_other_weights"]]);
  endpoint.fault = answering(200, { data: [{ id: "tuned", aliases: [weights_digest] }] });
  await expect.poll(host.turn).toEqual(APPLIED);
  endpoint.fault = answering(404);
  await expect.poll(host.turn).toEqual({});
});
