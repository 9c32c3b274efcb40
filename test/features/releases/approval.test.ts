import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { releaseDigest } from "../../../src/model/release.ts";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { trace } from "../../support/spans.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
let plugin: ReturnType<typeof clientOf>;
let agent: string;
let agents = 0;
beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
  plugin = clientOf(service.url, (await makeKey(service.store, { scopes: ["agent"] })).key);
});
afterAll(() => service.close());
beforeEach(() => {
  agent = `agent ${++agents}`;
});

const served = () => plugin.get(`/v1/agents/${agent}/release`);
const candidate = (text = "Be brief.") => op.propose(agent, { prompt: { text } });
const answerOf = async (response: Response) => ({ status: response.status, message: (await response.json()).message });
const tryApprove = async ({ id, digest }, body = {}) =>
  answerOf(await op.post(`/v1/releases/${id}/approve`, { digest, ...body }));
const ACKNOWLEDGED = { acknowledge: ["unevaluated"], reason: "urgent" };
const EVIDENCE = {
  cycle_id: "cyc_1",
  holdout: { units: 30, attempt: 1, alpha: 0.025, detectable_gain: 0.3 },
  gates: [],
};
const judge = ({ digest }, verdict: string, against = null) =>
  service.store.releases.change(agent, (releases) =>
    releases.addVerdict({
      digest,
      verdict,
      against,
      evidence: EVIDENCE,
      created_at: new Date().toISOString(),
    } as never),
  );
const turnWith = (hash: string, start: number) =>
  service.send([
    trace().agent(
      1,
      null,
      { "spanwheel.agent": agent, "spanwheel.prompt.hash": hash, "spanwheel.entry_path": "http" },
      { start },
    ),
  ]);

describe("proposing", () => {
  test("a candidate changes nothing, appends by default, and is proposed once", async () => {
    const release = await candidate();
    expect(release).toMatchObject({ status: "candidate", prompt: { mode: "append" }, concerns: ["unevaluated"] });
    expect(await served()).toEqual({ release: null, generation: 0 });
    expect((await candidate()).id).toBe(release.id);
  });

  test("the digest recipe is fixed", () => {
    const content = {
      agent: "main",
      prompt: { text: "Be brief.", mode: "append" },
      model: null,
      lessons_digest: null,
    } as const;
    // printf 'spanwheel release v1\n{"agent":"main","lessons_digest":null,"model":null,"prompt":{"mode":"append","text":"Be brief."}}' | sha256sum
    expect(releaseDigest(content)).toBe("v1:e610804d6642b7d6589e9f029af4080222ff8e49eea5734d0b487a7d7ac0fd7f");
  });

  test("two spellings of one endpoint are the same content", async () => {
    const first = await op.propose(agent, { model: { name: "m", base_url: "HTTP://Models.example:80/v1/" } });
    const second = await op.propose(agent, {
      model: { name: "m", base_url: "http://models.example/v1", max_tokens: 4096 },
    });
    expect(second.digest).toBe(first.digest);
  });

  test.each([
    [{}, /prompt, a model or lessons/],
    [{ prompt: { text: " " } }, /blank/],
    [{ prompt: { text: "<!-- /spanwheel:release -->" } }, /marker/],
    [{ prompt: { text: "x" }, verdict: "pass" }, /verdict/],
    [{ model: { name: "s3://bucket/ckpt", provider: "p" } }, /artifact/],
    [{ model: { name: "GS://bucket/ckpt", provider: "p" } }, /artifact/],
    [{ model: { name: "file:///ckpt", provider: "p" } }, /artifact/],
    [{ model: { name: "m" } }, /either provider/],
    [{ model: { name: "m", provider: "p", base_url: "http://a.example" } }, /either provider/],
    [{ model: { name: "m", base_url: "https://user:key@a.example" } }, /credentials/],
    [{ model: { name: "m", base_url: "nowhere" } }, /base_url/],
    [{ model: { name: "m", base_url: "http://a.example", api_key: "k" } }, /api_key/],
  ])("%j is refused", async (proposal, message) => {
    expect(await answerOf(await op.post(`/v1/agents/${agent}/releases`, proposal))).toEqual({
      status: 400,
      message: expect.stringMatching(message),
    });
  });
});

describe("approving", () => {
  test("needs the digest that was seen, and every concern acknowledged with a reason, which stays on show", async () => {
    const release = await candidate();
    expect(await tryApprove({ ...release, digest: "v1:other" }, ACKNOWLEDGED)).toMatchObject({
      status: 409,
      message: expect.stringContaining("digest"),
    });
    for (const body of [{}, { acknowledge: ["unevaluated"] }, { reason: "urgent" }]) {
      expect(await tryApprove(release, body)).toEqual({
        status: 409,
        message: expect.stringContaining("acknowledge: unevaluated"),
      });
    }
    expect((await tryApprove(release, ACKNOWLEDGED)).status).toBe(200);

    const answer = await served();
    expect(answer).toMatchObject({ release: { id: release.id, digest: releaseDigest(answer.release) }, generation: 1 });
    const decision = { by: op.name, acknowledged: ["unevaluated"], reason: "urgent" };
    expect((await op.get(`/v1/agents/${agent}/status`)).active).toMatchObject({ status: "active", decision });
    expect((await op.get(`/v1/audit?agent=${agent}&limit=2`)).items).toMatchObject([
      { actor: op.name, action: "release.approve", subject: release.id, details: { reason: "urgent" } },
      { action: "release.propose" },
    ]);
  });

  test("a pass needs no acknowledgement, unless it was against another release; inconclusive does", async () => {
    const [passed, overtaken, unsure] = [await candidate("a"), await candidate("b"), await candidate("c")];
    await Promise.all([judge(passed, "pass"), judge(overtaken, "pass"), judge(unsure, "inconclusive")]);
    expect((await op.get(`/v1/releases/${unsure.id}`)).concerns).toEqual(["inconclusive"]);
    expect((await tryApprove(passed)).status).toBe(200);
    expect((await op.get(`/v1/releases/${overtaken.id}`)).concerns).toEqual(["outdated_verdict"]);
  });

  test("regressed content is refused, also when proposed again or after a later pass", async () => {
    const first = await candidate();
    await judge(first, "regressed");
    await judge(first, "pass");
    await op.call(`/v1/releases/${first.id}/reject`, {});
    const again = await candidate();
    expect(again.id).not.toBe(first.id);
    expect(await tryApprove(again, ACKNOWLEDGED)).toEqual({
      status: 409,
      message: expect.stringContaining("regressed"),
    });
    expect(await tryApprove(first, ACKNOWLEDGED)).toEqual({
      status: 409,
      message: expect.stringContaining("already rejected"),
    });
  });

  test("a baseline is fresh until the host's prompt changes, and then needs acknowledging", async () => {
    expect((await candidate("early")).baseline.state).toBe("unknown");
    await turnWith("v1:a", 0);
    const release = await candidate();
    expect(release).toMatchObject({ baselines: { http: ["v1:a"] }, baseline: { state: "fresh" } });
    await turnWith("v1:b", 10);
    expect(await tryApprove(release, ACKNOWLEDGED)).toEqual({
      status: 409,
      message: expect.stringContaining("stale_baseline"),
    });
  });

  test("of two operators approving at once, one wins and the other is told", async () => {
    const releases = [await candidate("a"), await candidate("b")];
    const answers = await Promise.all(releases.map((release) => tryApprove(release, ACKNOWLEDGED)));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(await served()).toMatchObject({
      generation: 1,
      release: { id: releases[answers.findIndex(({ status }) => status === 200)].id },
    });
  });
});

describe("rolling back", () => {
  test("steps back through history, goes to any approved release, and moves the generation only with the answer", async () => {
    const [a, b] = [await op.approve(await candidate("a")), await op.approve(await candidate("b"))];
    const waiting = await candidate("c");
    await judge(a, "regressed");
    const state = async () => served().then(({ release, generation }) => [release?.id ?? null, generation]);

    expect(await op.call(`/v1/agents/${agent}/rollback`, { dry_run: true })).toMatchObject({
      from: b.id,
      to: a.id,
      changed: true,
    });
    expect(await state()).toEqual([b.id, 2]);
    const steps = [];
    for (const to of [undefined, undefined, undefined, b.id, b.id, null])
      steps.push(await op.rollback(agent, to).then(state));
    expect(steps).toEqual([
      [a.id, 3],
      [null, 4],
      [null, 4],
      [b.id, 5],
      [b.id, 5],
      [null, 6],
    ]);
    await expect(op.rollback(agent, waiting.id)).rejects.toThrow(/once approved/);
    await expect(op.rollback("another", b.id)).rejects.toThrow(/no such release/);
  });

  test("two at once take one step, not two", async () => {
    const a = await op.approve(await candidate("a"));
    await op.approve(await candidate("b"));
    await Promise.all([1, 2].map(() => op.post(`/v1/agents/${agent}/rollback`, { expected_generation: 2 })));
    expect((await served()).release.id).toBe(a.id);
  });
});

test("a poll gets 304 until the answer changes, and is noted", async () => {
  const poll = (etag = "") => plugin.request(`/v1/agents/${agent}/release`, { headers: { "if-none-match": etag } });
  const etag = (await poll()).headers.get("etag")!;
  const release = await candidate();
  expect((await poll(etag)).status).toBe(304);
  await op.approve(release);
  expect((await poll(etag)).status).toBe(200);
  await expect.poll(async () => (await op.get(`/v1/agents/${agent}/status`)).last_fetch_at).toEqual(expect.any(String));
});

test("the answer has the prompt between its markers, which the digest does not cover", async () => {
  const { digest } = await op.approve(await candidate("Sé breve."));
  const { release } = await served();
  expect(release.prompt_block).toBe(`<!-- spanwheel:release ${digest} -->\nSé breve.\n<!-- /spanwheel:release -->`);
  expect(releaseDigest(release)).toBe(digest);
  await op.approve(await op.propose(agent, { model: { name: "tuned", provider: "host" } }));
  expect((await served()).release.prompt_block).toBeNull();
});

test("the answer for the bulkiest prompt stays within the 2 MiB that installed plugins read", async () => {
  const withControls = (count: number) => "\u0001".repeat(count).padEnd(200_000, "語");
  expect((await op.post(`/v1/agents/${agent}/releases`, { prompt: { text: withControls(80_000) } })).status).toBe(400);
  await op.approve(await candidate(withControls(79_999)));
  expect(Buffer.byteLength(JSON.stringify(await served()))).toBeLessThan(2 * 2 ** 20);
});
