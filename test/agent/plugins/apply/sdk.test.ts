import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { currentRelease, startSpanwheel } from "../../../../src/agent/sdk/index.ts";
import { stablePromptHash } from "../../../../src/model/prompt-hash.ts";
import { releaseBlock } from "../../../../src/model/release.ts";
import { hanging } from "../../../support/relay.ts";
import { SERVICE_FAULTS } from "./faults.ts";
import { agentsOfService, HOST_MODEL, PROMPT } from "./support.ts";

const newAgent = agentsOfService();
const OWN = "You answer questions about orders.";

async function application() {
  const [agent, warnings] = [await newAgent(), [] as string[]];
  const options = { ...agent.settings, maxAgeMs: 0, timeoutMs: 20_000, onWarning: (line) => warnings.push(line) };
  return { ...agent, warnings, current: (more = {}) => currentRelease({ ...options, ...more }) };
}

test("it follows approval and rollback, and asks with an ETag", async () => {
  const { current, propose, release, rollback, relay } = await application();
  await propose({ prompt: PROMPT });
  expect(await current()).toBeNull();
  const { id, digest } = await release({ prompt: PROMPT });
  expect(await current()).toMatchObject({ id, digest, prompt: PROMPT, model: null });
  expect((await current())?.systemPrompt(OWN)).toBe(`${OWN}\n\n${releaseBlock(digest, PROMPT.text)}`);
  await rollback();
  expect(await current()).toBeNull();
  expect(relay.requests.map(({ status }) => status)).toEqual([200, 200, 304, 200]);
});

test("a replacing prompt drops the application's own, and a model alone keeps it", async () => {
  const { current, release } = await application();
  const { digest } = await release({ prompt: { ...PROMPT, mode: "replace" } });
  expect((await current())?.systemPrompt(OWN)).toBe(releaseBlock(digest, PROMPT.text));
  await release({ model: { name: "tuned", base_url: "https://models.example.com/v1" } });
  const served = await current();
  expect([served?.systemPrompt(OWN), served?.model?.provider]).toEqual([OWN, "spanwheel"]);
});

test("calls share one request while its answer is fresh", async () => {
  const { current, release, relay } = await application();
  const { id } = await release({ prompt: PROMPT });
  const fresh = () => current({ maxAgeMs: 60_000 });
  expect([...(await Promise.all([fresh(), fresh()])), await fresh()]).toMatchObject([{ id }, { id }, { id }]);
  expect(relay.requests).toHaveLength(1);
});

test.each([...SERVICE_FAULTS, ["service_timeout", () => hanging] as const])(
  "%s gives the last good answer and one warning",
  async (reason, fault) => {
    const { current, release, relay, answer, warnings } = await application();
    const { id } = await release({ prompt: PROMPT });
    await current();
    relay.fault = fault(await answer());
    const options = reason === "service_timeout" ? { timeoutMs: 50 } : {};
    expect([await current(options), await current(options)]).toMatchObject([
      { id, prompt: PROMPT, model: null },
      { id, prompt: PROMPT, model: null },
    ]);
    expect(warnings).toEqual([expect.stringContaining(`[${reason}]`)]);
  },
);

test("a process that starts during an outage gets the release that the last one had", async () => {
  const { current, release, relay, settings } = await application();
  const { id } = await release({ prompt: PROMPT });
  await current();
  relay.close();
  const script = `import { currentRelease } from ${JSON.stringify(import.meta.resolve("../../../../src/agent/sdk/release.ts"))};
    console.log((await currentRelease(${JSON.stringify(settings)})).id);`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout.trim()).toBe(id);
});

test.each([
  ["service_unreachable", {}],
  ["not_configured", { agent: undefined }],
  ["not_configured", { endpoint: "localhost:4318" }],
])("%s before any answer gives null", async (reason, options) => {
  const { current, relay, warnings } = await application();
  relay.close();
  expect([await current(options), warnings]).toEqual([null, [expect.stringContaining(`[${reason}]`)]]);
});

test.each([
  ["a prompt", { prompt: PROMPT }, undefined, true],
  ["a pair", { prompt: PROMPT, model: HOST_MODEL }, undefined, true],
  ["a model", { model: HOST_MODEL }, undefined, true],
  ["half of a pair", { prompt: PROMPT, model: HOST_MODEL }, "base", false],
])("the trajectory of a turn that ran %s says so, with content off", async (_, proposal, otherModel, isNamed) => {
  const { current, release, settings, turns } = await application();
  const { id } = await release(proposal);
  const [served, spanwheel] = [await current(), startSpanwheel(settings)];
  onTestFinished(async () => void (await spanwheel.shutdown()));
  const model = { model: otherModel ?? served?.model?.name ?? "base", provider: served?.model?.provider };
  spanwheel.turn({ systemPrompt: served?.systemPrompt(OWN) }, () => spanwheel.model(model, () => "done"));
  await spanwheel.flush();
  expect(await turns()).toMatchObject([{ release_id: isNamed ? id : null, prompt_hash: stablePromptHash(OWN) }]);
});
