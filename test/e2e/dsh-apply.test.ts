import { readFileSync, rmSync, statSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { releaseBlock } from "../../src/model/release.ts";
import { signedInOperator } from "../support/operator.ts";
import { hanging, nextPoll, type Relay, startRelay } from "../support/relay.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { createDshHome, type DshHome } from "./dsh/home.ts";
import { startWeb } from "./dsh/web.ts";
import { byScenario, type ModelServer, startModelServer, textOf } from "./support/model-server.ts";

/** dsh would take the braces for a variable of its own. */
const PROMPT = { text: "Always check exit codes, as in {{example}}." };
const MODEL_KEY = "key-of-the-second-server";
const SCHEDULES = { insert: [{ id: "schedule", name: "@deepseek-ai/dsh-schedule" }] };
const play = byScenario({
  spawn: [{ calls: [["subagent", { description: "test", prompt: "scenario:child", run_in_background: false }]] }],
  remind: [{ calls: [["schedule_create", { prompt: "Look again.", after_seconds: 1 }]] }],
  twice: [{ calls: [["bash", { command: "true", description: "test" }]] }],
});

let service: TestService;
let operator: Awaited<ReturnType<typeof signedInOperator>>;
let [first, second]: ModelServer[] = [];
/** In front of the service, and twice of the second model server. Only the first of those two has a key. */
let [toService, toSecond, toKeyless]: Relay[] = [];
let home: DshHome;
let ownersFile: string;
let pair: { id: string; digest: string };
/** Runs inside the second server's next model call. */
let interrupt: (() => Promise<unknown>) | undefined;

/** The model calls of a scenario's turn, first server first. The call that names a session has no tools. */
const callsOf = (scenario: string) =>
  Object.entries({ first, second }).flatMap(([server, { requests }]) =>
    requests
      .filter(({ tools, messages }) => {
        const said = messages.filter(({ role }) => role === "user").map(textOf);
        return tools && said.findLast((text) => text.startsWith("scenario:")) === `scenario:${scenario}`;
      })
      .map(({ model, messages }) => ({ server, model, system: textOf(messages[0]) })),
  );
const untouched = { server: "first", model: "scripted-1", system: expect.not.stringContaining("spanwheel:release") };
const withPrompt = ({ digest }: typeof pair) => expect.stringContaining(releaseBlock(digest, PROMPT.text));
const onPair = () => ({ server: "second", model: "tuned", system: withPrompt(pair) });
const keysSentTo = ({ requests }: Relay) => [
  ...new Set(requests.filter(({ method }) => method === "POST").map(({ headers }) => headers.authorization)),
];

async function release(proposal: object) {
  const candidate = await operator.propose("coder", proposal);
  await operator.approve(candidate);
  return candidate;
}

async function trajectoryOf(scenario: string) {
  const find = async () => (await operator.trajectories()).find(({ input }) => input === `scenario:${scenario}`);
  await expect.poll(find).toMatchObject({ complete: true, outcome: "ok" });
  return find();
}

/** One run of dsh, which must answer. */
async function turn(scenario: string) {
  const { stderr, ...ended } = await home.run("--profile", "headless", `scenario:${scenario}`);
  expect(ended, stderr).toEqual({ code: 0, stdout: "done\n" });
  return { calls: callsOf(scenario), stderr };
}

beforeAll(async () => {
  service = await startTestService();
  operator = await signedInOperator(service.url, service.store);
  first = await startModelServer(play);
  second = await startModelServer(async (request) => {
    if (request.tools) await interrupt?.();
    return play(request);
  });
  [toService, toSecond, toKeyless] = await Promise.all([service, second, second].map(({ url }) => startRelay(url)));
  const config = { pollSeconds: 0.5, modelKeys: { [toSecond.url]: MODEL_KEY } };
  home = createDshHome(first.url, [SCHEDULES, { id: "spanwheel-apply", config }]);
  [ownersFile] = readFileSync(home.patchFile, "utf8").split("- id: spanwheel-apply");
  const flags = ["--apply", "--content", "--agent", "coder", "--url", toService.url, "--data", service.data];
  await home.spanwheel("connect", "dsh", ...flags);
});

afterAll(async () => {
  await home?.remove();
  for (const relay of [toService, toSecond, toKeyless]) relay?.close();
  await Promise.all([service?.close(), first?.close(), second?.close()]);
});

test("a candidate changes nothing; its approval changes the next turn, and the trajectory names it", async () => {
  pair = await operator.propose("coder", { prompt: PROMPT, model: { name: "tuned", base_url: `${toSecond.url}/v1` } });
  const before = await turn("candidate");
  expect([before, toSecond.requests]).toEqual([{ calls: [untouched], stderr: "" }, []]);

  await operator.approve(pair);
  const after = await turn("approved");
  expect(after).toEqual({ calls: [onPair()], stderr: "" });
  const hostsOwn = before.calls[0].system.replace("scripted-1", "tuned");
  expect(after.calls[0].system).toBe(`${hostsOwn}\n\n${releaseBlock(pair.digest, PROMPT.text)}`);
  expect(keysSentTo(toSecond)).toEqual([`Bearer ${MODEL_KEY}`]);
  expect(await trajectoryOf("candidate")).toMatchObject({ release_id: null, kind: "user", environment: "production" });
  expect(await trajectoryOf("approved")).toMatchObject({ release_id: pair.id, model: "tuned" });
});

test("a sub-agent keeps the host's own prompt and model", async () => {
  expect((await turn("spawn")).calls).toEqual([onPair(), onPair()]);
  expect(callsOf("child")).toEqual([untouched]);
});

test("a service that is down or hangs costs no turn, and its last answer stands", async () => {
  toService.close();
  expect(await turn("down")).toEqual({ calls: [onPair()], stderr: expect.stringContaining("[service_unreachable]") });
  await toService.mend();
  toService.fault = hanging;
  expect((await turn("hanging")).calls).toEqual([onPair()]);
  await toService.mend();
});

test("while the release's endpoint is down, neither half is applied", async () => {
  toSecond.close();
  expect(await turn("no-endpoint")).toEqual({ calls: [untouched], stderr: expect.stringContaining("[endpoint_down]") });
  await toSecond.mend();
});

test("replace leaves only the release's prompt, and an origin without a key gets nobody else's", async () => {
  const model = { name: "tuned", base_url: `${toKeyless.url}/v1` };
  const { id, digest } = await release({ prompt: { ...PROMPT, mode: "replace" }, model });
  const system = releaseBlock(digest, PROMPT.text);
  expect((await turn("replaced")).calls).toEqual([{ server: "second", model: "tuned", system }]);
  expect(keysSentTo(toKeyless)).toEqual(["Bearer none"]);
  expect(await trajectoryOf("replaced")).toMatchObject({ release_id: id });
});

describe("under dsh web", () => {
  let web: Awaited<ReturnType<typeof startWeb>>;
  let session: string;
  async function say(scenario: string, sessionId = session) {
    await web.say(sessionId, `scenario:${scenario}`);
    await trajectoryOf(scenario);
    return callsOf(scenario);
  }
  async function rollBack(to: string | null) {
    await operator.rollback("coder", to);
    await nextPoll(toService);
  }
  beforeAll(async () => {
    await operator.rollback("coder", pair.id);
    web = await startWeb(home);
    session = await web.newSession();
  });
  afterAll(() => web?.stop());

  test("a turn keeps the release that it began with, and the next one is back on the host's model", async () => {
    interrupt = () => {
      interrupt = undefined;
      return rollBack(null);
    };
    expect(await say("twice")).toEqual([onPair(), onPair()]);
    expect(await say("rolled-back")).toEqual([untouched]);
  });

  test("a model of the host's own provider is applied and taken back too, and one that it lacks is not", async () => {
    const own = await release({ prompt: PROMPT, model: { provider: "local", name: "scripted-2" } });
    await nextPoll(toService);
    expect(await say("host-model")).toEqual([{ server: "first", model: "scripted-2", system: withPrompt(own) }]);
    for (const [reason, model] of Object.entries({
      provider_unknown: { provider: "local", name: "missing" },
      api_unsupported: { name: "tuned", base_url: `${toSecond.url}/v1`, api: "google-generative-ai" },
    })) {
      await release({ prompt: PROMPT, model });
      await nextPoll(toService);
      expect([await say(reason), web.log()]).toEqual([[untouched], expect.stringContaining(`[${reason}]`)]);
    }
  });

  test("a preset that fixes the prompt gets neither half", async () => {
    await rollBack(pair.id);
    expect(await say("fixed", await web.newSession({ agentPreset: "minimal" }))).toEqual([untouched]);
    expect(web.log()).toContain("[prompt_fixed]");
  });

  test("a scheduled turn gets neither half", async () => {
    await say("remind", await web.newSession());
    await expect.poll(() => callsOf("remind")).toEqual([untouched, onPair(), onPair()]);
    await expect.poll(() => operator.trajectories("kind=cron")).toMatchObject([{ release_id: null }]);
  });

  test("a session that last ran on an endpoint's model goes on after a rollback and a restart", async () => {
    expect(await say("before-restart")).toEqual([onPair()]);
    await web.stop();
    await operator.rollback("coder", null);
    web = await startWeb(home);
    expect(await say("after-restart")).toEqual([untouched]);
  });

  test("a session that is not on the default model is left alone", async () => {
    await rollBack(pair.id);
    // Picking a model in one session makes it the default.
    await web.call("session.selectModel", {
      sessionId: await web.newSession(),
      provider: "local",
      model: "scripted-2",
    });
    expect([await say("other-model"), web.log()]).toEqual([[untouched], expect.stringContaining("[other_model]")]);
  });
});

test("after disconnect the file is the owner's again, and dsh runs without us", async () => {
  await expect(home.spanwheel("connect", "dsh", "--rollout", "--data", service.data)).rejects.toThrow(
    "cannot have both",
  );
  await home.spanwheel("disconnect", "dsh", "--data", service.data);
  expect(await service.store.keys.list()).toMatchObject([
    { revoked_at: expect.anything() },
    { revoked_at: expect.anything() },
  ]);
  expect(readFileSync(home.patchFile, "utf8")).toBe(ownersFile);
  toService.requests.length = 0;
  expect(await turn("disconnected")).toEqual({ calls: [{ ...untouched, model: expect.any(String) }], stderr: "" });
  expect(toService.requests).toEqual([]);
});

test("connect makes the file in a home that has none, and dsh takes what disconnect leaves of it", async () => {
  rmSync(home.patchFile);
  const composed = () => home.run("--profile", "headless", "--dump-config");
  await home.spanwheel("connect", "dsh", "--offline");
  expect(statSync(home.patchFile).mode & 0o777).toBe(0o600);
  expect(await composed()).toMatchObject({ code: 0, stdout: expect.stringContaining("spanwheel-recorder") });
  await home.spanwheel("disconnect");
  expect(await composed()).toMatchObject({ code: 0, stdout: expect.not.stringContaining("spanwheel-recorder") });
});
