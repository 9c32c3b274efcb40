import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseJson5 } from "../../src/features/connect/index.ts";
import { releaseBlock } from "../../src/model/release.ts";
import { spanwheelJson } from "../support/cli.ts";
import { signedInOperator } from "../support/operator.ts";
import { answering, hanging, nextPoll, type Relay, startRelay } from "../support/relay.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { byScenario, type ModelServer, type Reply, startModelServer, textOf } from "./support/model-server.ts";
import { createHome, type Gateway, type Home, providerAt, startGateway } from "./support/openclaw.ts";

const [APPLY, RECORDER] = ["spanwheel-apply", "spanwheel-recorder"];
const PROMPT = { text: "Always check exit codes." };
const MODEL_KEY = "key-of-the-second-server";
const tool = (id: string, args: object): Reply => ({ calls: [["tool_call", { id, args }]] });
const play = byScenario({
  spawn: [tool("sessions_spawn", { task: "scenario:child" })],
  "own-model": [tool("sessions_spawn", { task: "scenario:own-child" })],
  send: [tool("sessions_send", { sessionKey: "agent:main:idle", message: "scenario:sent", timeoutSeconds: 0 })],
  twice: [{ calls: [["exec", { command: "true" }]] }],
});

let service: TestService;
let operator: Awaited<ReturnType<typeof signedInOperator>>;
let [first, second]: ModelServer[] = [];
/** In front of the service, and of the second model server. */
let [toService, toSecond]: Relay[] = [];
let home: Home;
let gateway: Gateway;
let pair: { id: string; digest: string };
/** Runs inside the second server's next model call, and may answer for it. */
let interrupt: (() => Promise<Reply | undefined>) | undefined;

/** Every model call that a scenario caused, as the two servers received it. */
const callsOf = (scenario: string) =>
  Object.entries({ first, second }).flatMap(([server, { requests }]) =>
    requests
      .filter(({ messages }) => {
        const said = messages.filter(({ role }) => role === "user").map(textOf);
        return /scenario:([\w-]+)/.exec(said.findLast((text) => text.includes("scenario:")) ?? "")?.[1] === scenario;
      })
      .map(({ model, messages }) => ({ server, model, system: textOf(messages[0]) })),
  );
const callsOfChild = (task: string) => callsOf(task).filter(({ system }) => system.includes("# Subagent Context"));
const untouched = { server: "first", model: "base", system: expect.not.stringContaining("spanwheel:release") };
const withPrompt = ({ digest }: typeof pair) => expect.stringContaining(releaseBlock(digest, PROMPT.text));
const onPair = () => ({ server: "second", model: "tuned", system: withPrompt(pair) });

/** One turn, by default in the conversation that never ends. It must be answered. */
async function turn(scenario: string, sessionKey = "agent:main:main") {
  const { answer, runId } = await gateway.ask(sessionKey, `scenario:${scenario}`);
  expect(answer, gateway.log()).toBe("done");
  return { runId, calls: callsOf(scenario) };
}

async function trajectoryOf(runId?: string) {
  const find = async () => (await operator.trajectories("agent=main")).find(({ run_id }) => run_id === runId);
  await expect.poll(find).toMatchObject({ complete: true });
  return find();
}

/** Each poll also probes the release's endpoint, so for a release with one, its relay tells of both. */
async function activate(release: typeof pair, polled = toService) {
  await operator.approve(release);
  await nextPoll(polled);
  return release;
}

const timesLogged = (reason: string) => gateway.log().split(`[${reason}]`).length - 1;
const rpc = (method: string, params: object) =>
  home.openclaw("gateway", "call", method, "--timeout", "120000", "--params", JSON.stringify(params));

beforeAll(async () => {
  service = await startTestService();
  operator = await signedInOperator(service.url, service.store);
  first = await startModelServer(play);
  second = await startModelServer(async (request) => (await interrupt?.()) ?? play(request));
  [toService, toSecond] = [await startRelay(service.url), await startRelay(second.url)];
  home = createHome(first.url, (config) => ({
    ...config,
    models: { ...config.models, providers: { ...config.models.providers, own: providerAt(second.url) } },
    agents: {
      defaults: { ...config.agents.defaults, model: { primary: "scripted/base", fallbacks: ["scripted/spare"] } },
      entries: { main: { default: true }, second: {} },
    },
    plugins: {
      ...config.plugins,
      entries: { [APPLY]: { config: { pollSeconds: 1, modelKeys: { [toSecond.url]: MODEL_KEY } } } },
    },
  }));
  const flags = ["--apply", "--no-content", "--url", toService.url, "--data", service.data];
  await spanwheelJson(["connect", "openclaw", ...flags], { env: home.env });
  gateway = await startGateway(home);
  home.env.OPENCLAW_GATEWAY_PORT = String(gateway.port);
});

afterAll(async () => {
  await gateway?.stop();
  for (const relay of [toService, toSecond]) relay?.close();
  await Promise.all([service?.close(), first?.close(), second?.close()]);
  home?.remove();
});

test("a candidate changes nothing; its approval changes the next turn, and the trajectory names it", async () => {
  pair = await operator.propose("main", { prompt: PROMPT, model: { name: "tuned", base_url: `${toSecond.url}/v1` } });
  await nextPoll(toService);
  const before = await turn("candidate");
  expect([before.calls, toSecond.requests]).toEqual([[untouched], []]);

  await activate(pair, toSecond);
  const after = await turn("approved");
  expect(after.calls).toEqual([onPair()]);
  expect(JSON.stringify(second.requests)).toContain("scenario:candidate");
  expect(after.calls[0].system).toContain(before.calls[0].system.slice(0, 2000));
  expect(toSecond.requests.find(({ method }) => method === "POST")?.headers.authorization).toBe(`Bearer ${MODEL_KEY}`);

  const { release_id, prompt_hash } = await trajectoryOf(before.runId);
  expect([release_id, prompt_hash]).toEqual([null, expect.stringMatching(/^v1:/)]);
  expect(await trajectoryOf(after.runId)).toMatchObject({ release_id: pair.id, prompt_hash, input: null });
});

test("a chat message gets the pair too", async () => {
  await rpc("chat.send", { sessionKey: "agent:main:main", message: "scenario:chat", idempotencyKey: "chat-1" });
  expect(await trajectoryOf("chat-1")).toMatchObject({ release_id: pair.id, outcome: "ok" });
  expect(callsOf("chat")).toEqual([onPair()]);
});

test("a sub-agent of a turn that runs the pair is untouched", async () => {
  expect((await turn("spawn", "agent:main:parent")).calls).toContainEqual(onPair());
  await expect.poll(() => callsOfChild("child")).toEqual([untouched]);
  // The child's report wakes the parent's session, and quotes the task.
  await expect.poll(() => callsOf("child")).toEqual([untouched, untouched]);
});

test("a message from another session is untouched", async () => {
  await turn("idle", "agent:main:idle");
  await turn("send", "agent:main:sender");
  await expect.poll(() => callsOf("sent")[0]).toEqual(untouched);
  expect(timesLogged("turn_internal")).toBe(1);
});

test("a cron turn, a second agent and a rollout are untouched", async () => {
  const added = rpc("cron.add", {
    name: "once",
    agentId: "main",
    schedule: { kind: "at", at: new Date(Date.now() + 1000).toISOString() },
    sessionTarget: "isolated",
    payload: { kind: "agentTurn", message: "scenario:cron" },
    delivery: { mode: "none" },
  });
  expect((await turn("other", "agent:second:main")).calls).toEqual([untouched]);
  expect((await turn("rollout", "agent:main:rollout-1")).calls).toEqual([untouched]);
  await added;
  await expect.poll(() => callsOf("cron")).toEqual([untouched]);
  expect(["turn_cron", "turn_other_agent", "turn_rollout"].map(timesLogged)).toEqual([1, 1, 1]);
});

test.each([
  ["down", "service_unreachable", () => toService.close()],
  ["hanging", "service_timeout", () => Object.assign(toService, { fault: hanging })],
  [
    "returning a release that does not match its digest",
    "answer_digest_mismatch",
    async () => {
      const answer = await operator.get("/v1/agents/main/release");
      answer.release.prompt.text = "Never check exit codes.";
      toService.fault = answering(200, answer);
    },
  ],
])("with the service %s, turns run on the last good release", async (_, reason, breakService) => {
  const logged = timesLogged(reason);
  await breakService();
  await expect.poll(() => timesLogged(reason)).toBeGreaterThan(logged);
  expect((await turn(reason)).calls).toEqual([onPair()]);
  expect(timesLogged(reason)).toBe(logged + 1);
  await toService.mend();
  await nextPoll(toService);
});

test("with the endpoint down at the last poll, a turn gets neither half, and both again when it is back", async () => {
  toSecond.close();
  await expect.poll(() => timesLogged("endpoint_down")).toBe(1);
  const { calls, runId } = await turn("endpoint-down");
  expect([calls, (await trajectoryOf(runId)).release_id]).toEqual([[untouched], null]);
  await toSecond.mend();
  await nextPoll(toSecond);
  expect((await turn("endpoint-back")).calls).toEqual([onPair()]);
});

test("when the endpoint fails a turn, the host's fallback answers, with the host's prompt", async () => {
  interrupt = async () => ({ status: 404 });
  const { calls, runId } = await turn("fallback", "agent:main:falls-back").finally(() => (interrupt = undefined));
  expect(calls.slice(0, 2)).toEqual([{ ...untouched, model: "spare" }, onPair()]);
  await expect.poll(() => trajectoryOf(runId)).toMatchObject({ outcome: "ok", model: "spare", release_id: null });
});

test("a rollback leaves the turn under way alone, and restores the original from the next", async () => {
  interrupt = async () => {
    interrupt = undefined;
    await operator.rollback("main", null);
    await nextPoll(toService);
  };
  expect((await turn("twice")).calls).toEqual([onPair(), onPair()]);
  const { calls, runId } = await turn("rolled-back");
  expect([calls, (await trajectoryOf(runId)).release_id]).toEqual([[untouched], null]);
});

test("a replacing prompt is all that the model gets", async () => {
  const release = await activate(await operator.propose("main", { prompt: { ...PROMPT, mode: "replace" } }));
  const { calls, runId } = await turn("replaced");
  expect(calls).toEqual([{ ...untouched, system: withPrompt(release) }]);
  expect(calls[0].system.length).toBeLessThan(1000);
  expect((await trajectoryOf(runId)).release_id).toBe(release.id);
});

test("a model of the host's own provider is known by its name, and is not handed down either", async () => {
  const { id } = await activate(await operator.propose("main", { model: { name: "larger", provider: "own" } }));
  const { calls, runId } = await turn("own-model", "agent:main:own");
  expect(calls).toContainEqual({ ...untouched, server: "second", model: "larger" });
  await expect.poll(() => callsOfChild("own-child")).toEqual([untouched]);
  expect((await trajectoryOf(runId)).release_id).toBe(id);
});

test("the same model name at another address goes there, without the key", async () => {
  const moved = await startRelay(first.url);
  try {
    const model = { name: "tuned", base_url: `${moved.url}/v1` };
    const { id } = await activate(await operator.propose("main", { model }), moved);
    const { calls, runId } = await turn("moved");
    expect([calls, (await trajectoryOf(runId)).release_id]).toEqual([[{ ...untouched, model: "tuned" }], id]);
    expect(JSON.stringify(moved.requests)).not.toContain(MODEL_KEY);
  } finally {
    moved.close();
  }
});

describe.concurrent("from the command line, without a gateway", () => {
  beforeAll(async () => {
    await gateway.stop();
    await operator.rollback("main", pair.id);
  });

  /** Each turn has a copy of the home, so that the hosts start side by side. */
  async function localTurnWithout(plugin: string, scenario: string) {
    const copy = createHome(first.url);
    cpSync(home.folder, copy.folder, { recursive: true });
    const path = join(copy.folder, "openclaw.json");
    const config = parseJson5(readFileSync(path, "utf8"));
    config.plugins.entries[plugin].enabled = false;
    writeFileSync(path, JSON.stringify(config));
    const session = `agent:main:${scenario}`;
    await copy
      .openclaw("agent", "--local", "--session-key", session, "-m", `scenario:${scenario}`)
      .finally(copy.remove);
    await service.settled();
    return [callsOf(scenario), await operator.trajectories(`conversation_id=${session}`)];
  }

  test("apply works without the recorder", async () => {
    expect(await localTurnWithout(RECORDER, "apply-alone")).toEqual([[onPair()], []]);
  });

  test("the recorder works without apply", async () => {
    const recorded = [{ outcome: "ok", release_id: null }];
    expect(await localTurnWithout(APPLY, "recorder-alone")).toMatchObject([[untouched], recorded]);
  });
});
