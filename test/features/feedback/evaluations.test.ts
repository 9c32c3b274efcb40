import { afterAll, beforeAll, expect, test } from "vitest";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { attributes, START_MS, spanId, trace } from "../../support/spans.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;

beforeAll(async () => {
  service = await startTestService({ background: false });
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

const event = (name: string, value?: unknown, label?: string, more = {}) => ({
  name: "gen_ai.evaluation.result",
  timeUnixNano: String(BigInt(START_MS + 500) * 1_000_000n),
  attributes: attributes({
    "gen_ai.evaluation.name": name,
    "gen_ai.evaluation.score.value": value,
    "gen_ai.evaluation.score.label": label,
    ...more,
  }),
});
const verdict = (more = {}) => ({
  events: [event("correctness", 0.2, undefined, { "gen_ai.evaluation.explanation": "wrong order", ...more })],
});

async function arrive(...requests: object[][]) {
  for (const spans of requests) {
    await service.send(spans);
    await service.settled();
  }
}
const turnOf = (traceId: string) => op.get(`/v1/trajectories/${traceId}-${spanId(2)}`);
const rebuild = () => op.call("/v1/rebuild", {}).then(service.settled);

type Makers = ReturnType<typeof trace>;
const response = ({ traceId }: Makers) => ({ "gen_ai.response.id": `chatcmpl-${traceId}` });

test.each<[string, (own: Makers, other: Makers) => object[]]>([
  ["the model call", (own) => [own.model(3, 2, {}, verdict())]],
  ["a call that records no response id, naming one", (own) => [own.model(3, 2, {}, verdict(response(own)))]],
  ["a judge's span below the agent", (own) => [own.model(3, 2), own.span(4, 2, "evaluate", {}, verdict())]],
  [
    "a judge's span beside the agent",
    (own) => [own.span(1, null, "POST"), own.span(40, 1, "evaluate", {}, verdict()), own.model(3, 2)],
  ],
  [
    "a judge's call in another trace, naming the response",
    (own, other) => [own.model(3, 2, response(own)), other.model(9, null, {}, verdict(response(own)))],
  ],
])("an evaluation on %s is feedback on the turn, once, in either order", async (_, spansOf) => {
  for (const isReversed of [false, true]) {
    const [own, other] = [trace(), trace()];
    const spans = [own.agent(2, 1, { "gen_ai.agent.name": "support" }), ...spansOf(own, other)];
    const requests = (isReversed ? spans.toReversed() : spans).map((span) => [span]);
    await arrive(...requests, spans);
    await rebuild();
    expect(await turnOf(own.traceId)).toMatchObject({
      reward: 0.2,
      reward_source: "judge",
      feedback: [{ source: "judge", name: "correctness", comment: "wrong order", evaluation: { value: 0.2 } }],
    });
    expect((await op.trajectories(`trace_id=${other.traceId}`)).flatMap(({ feedback }) => feedback)).toEqual([]);
  }
});

test.each<[string, unknown, string | undefined, number | null]>([
  ["Relevance", 0.8, undefined, 0.8],
  ["Relevance", 4, undefined, null],
  ["Relevance", 1, undefined, null],
  ["Relevance", 4, "pass", 1],
  ["Relevance", 1, "not_relevant", 0],
  ["TaskSuccess", 1, undefined, 1],
  ["correctness", undefined, "no", 0],
  ["correctness", 0.9, "correct", 0.9],
  ["correctness", -0.5, undefined, null],
  ["incorrectness", 0.9, undefined, null],
  ["toxicity", 0.02, undefined, null],
  ["toxicity", 0.02, "pass", null],
  ["hallucination", 0.9, "fail", 0],
  ["hallucination", 1, "yes", null],
  ["tone", 0.1, "formal", null],
  ["tone", undefined, "FAILED", 0],
])("%s of %s, labelled %s, rewards %s", async (name, value, label, reward) => {
  const { agent, traceId } = trace();
  await arrive([agent(2, null, {}, { events: [event(name, value, label)] })]);
  const evaluation = { value: value ?? null, label: label ?? null };
  expect(await turnOf(traceId)).toMatchObject({ reward, feedback: [{ score: reward, evaluation }] });
});

test("the lowest evaluation decides, one that broke is passed over, and a user outranks them", async () => {
  const { agent, traceId } = trace();
  const broken = event("accuracy", 0, undefined, { "error.type": "timeout" });
  await arrive([agent(2, null, {}, { events: [event("relevance", 0.3), event("fluency", 0.9), broken] })]);
  expect(await turnOf(traceId)).toMatchObject({ reward: 0.3, feedback: [{ name: "relevance" }, { name: "fluency" }] });
  await op.call("/v1/feedback", { trace_id: traceId, score: 1 });
  expect((await turnOf(traceId)).reward).toBe(1);
});

test("a withdrawn evaluation returns with neither a retry nor a rebuild", async () => {
  const { agent, model, traceId } = trace();
  const spans = [agent(2, null, {}, verdict())];
  await arrive(spans);
  await op.request(`/v1/feedback/${(await turnOf(traceId)).feedback[0].id}`, { method: "DELETE" });
  await arrive([...spans, model(3, 2)]);
  await rebuild();
  expect((await turnOf(traceId)).feedback).toEqual([]);
});

test("erasing a user takes the evaluator's trace, and erasing that trace takes its feedback", async () => {
  for (const type of ["user", "trace"]) {
    const [own, judge] = [trace(), trace()];
    await arrive(
      [own.agent(2, null, { "user.id": own.traceId }), own.model(3, 2, response(own))],
      [judge.span(1, null, "evaluate", {}, verdict(response(own)))],
    );
    const [{ id }] = (await turnOf(own.traceId)).feedback;
    const erased = await op.call("/v1/erasures", { type, id: (type === "user" ? own : judge).traceId });
    await rebuild();
    expect(erased.feedback).toBe(1);
    expect(await service.store.feedback.get(id)).toBeUndefined();
    expect((await op.request(`/v1/traces/${judge.traceId}`)).status).toBe(404);
  }
});

test("an agent whose content is dropped keeps the score and not the explanation", async () => {
  const policy = { method: "PUT", headers: { "content-type": "application/json" }, body: '{"content":"drop"}' };
  expect((await op.request("/v1/content-policies/private", policy)).status).toBe(200);
  const { agent, traceId } = trace();
  await arrive([agent(2, null, { "spanwheel.agent": "private" }, verdict())]);
  expect(await turnOf(traceId)).toMatchObject({ reward: 0.2, feedback: [{ name: "correctness", comment: null }] });

  for (const [name, isJudgeFirst, comment] of [
    ["private", false, null],
    ["private", true, null],
    ["open", false, "wrong order"],
  ] as const) {
    const [own, judge] = [trace(), trace()];
    const requests = [
      () =>
        service.send([own.agent(2, null, { "spanwheel.agent": name }), own.model(3, 2, response(own))], {
          "service.name": name,
        }),
      () =>
        service.send([judge.span(1, null, "evaluate", {}, verdict(response(own)))], {
          "service.name": "judge",
          "spanwheel.agent": "judge",
        }),
    ];
    for (const send of isJudgeFirst ? requests.toReversed() : requests) await send();
    expect(await turnOf(own.traceId)).toMatchObject({ reward: 0.2, feedback: [{ comment }] });
  }
});

test("a key that is bound to one agent cannot score another's turn", async () => {
  const [own, judge] = [trace(), trace()];
  await arrive([own.agent(2, null), own.model(3, 2, response(own))]);
  const { key } = await makeKey(service.store, { scopes: ["ingest"], agent: "rival" });
  await clientOf(service.url, key).send([judge.span(1, null, "evaluate", {}, verdict(response(own)))]);
  expect((await op.get("/v1/feedback?agent=rival")).items).toMatchObject([{ trajectory_id: null }]);
  expect((await turnOf(own.traceId)).feedback).toEqual([]);
});
