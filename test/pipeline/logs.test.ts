import { ROOT_CONTEXT, trace as traceApi } from "@opentelemetry/api";
import { OTLPLogExporter as GrpcExporter } from "@opentelemetry/exporter-logs-otlp-grpc";
import { OTLPLogExporter as JsonExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPLogExporter as ProtobufExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { signedInOperator } from "../support/operator.ts";
import { freePort } from "../support/ports.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { attributes, messages, START_MS, spanId, trace, usage } from "../support/spans.ts";

const DETAILS = "gen_ai.client.inference.operation.details";

let service: TestService;

beforeAll(async () => {
  service = await startTestService({ grpcPort: await freePort() });
});
afterAll(() => service.close());

const record = (eventName: string, values = {}, fields = {}) => ({
  timeUnixNano: `${START_MS + 5}000000`,
  eventName,
  attributes: attributes(values),
  ...fields,
});
const sendLogs = (...logRecords: object[]) =>
  service.post("/v1/logs", {
    resourceLogs: [{ resource: { attributes: attributes({ "service.name": "app" }) }, scopeLogs: [{ logRecords }] }],
  });
const turnsOf = (traceId: string) => service.settled().then(() => service.trajectories(`trace_id=${traceId}`));

test.each([
  ["JSON", () => new JsonExporter({ url: `${service.url}/v1/logs` })],
  ["protobuf", () => new ProtobufExporter({ url: `${service.url}/v1/logs` })],
  ["gRPC", () => new GrpcExporter({ url: `http://${service.grpcAddress}` })],
])(
  "messages that the official exporter sends in %s join their span, in order, before it has come",
  async (_name, exporter) => {
    const { model, traceId } = trace();
    const provider = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter: exporter() })] });
    const context = traceApi.setSpanContext(ROOT_CONTEXT, { traceId, spanId: spanId(1), traceFlags: 1 });
    const emit = (eventName: string, body: object) =>
      provider.getLogger("openai").emit({ eventName, body, context, timestamp: START_MS });
    emit("gen_ai.system.message", { content: "Be brief." });
    for (const content of ["one", "two", "three", "four", "five", "And now?"]) emit("gen_ai.user.message", { content });
    emit("gen_ai.choice", { finish_reason: "length", message: { content: "Now we" } });
    await provider.shutdown();
    expect(await turnsOf(traceId)).toEqual([]);

    await service.send([model(1, null, usage(9, 2))]);
    expect(await turnsOf(traceId)).toMatchObject([
      { system_prompt: "Be brief.", input: "And now?", output: "Now we", evidence: "token_limit", model_calls: [{}] },
    ]);
  },
);

test("a call's details count once beside its span, and make the call where there is none", async () => {
  const { agent, model, traceId } = trace();
  const told = (text: string) => ({
    "gen_ai.operation.name": "chat",
    ...usage(10, 1),
    "gen_ai.input.messages": messages("user", text),
  });
  await sendLogs(
    record(DETAILS, told("First"), { traceId, spanId: spanId(2) }),
    record(DETAILS, told("Second"), { traceId, spanId: spanId(1), timeUnixNano: `${START_MS + 50}000000` }),
    record(DETAILS, { ...told("Alone"), "gen_ai.conversation.id": "no spans" }),
  );
  await service.send([agent(1, null), model(2, 1)]);
  expect(await turnsOf(traceId)).toMatchObject([
    { input: "First", usage: { input_tokens: 20 }, model_calls: [{ span_id: spanId(2) }, {}] },
  ]);
  expect(await service.trajectories("conversation_id=no spans")).toMatchObject([
    { agent: "app", input: "Alone", complete: true },
  ]);
});

test("an evaluation in a record becomes feedback, once", async () => {
  const { agent, traceId } = trace();
  const said = { "gen_ai.evaluation.name": "correctness", "gen_ai.evaluation.score.value": 0.25 };
  await service.send([agent(1, null)]);
  for (const _ of [1, 2]) await sendLogs(record("gen_ai.evaluation.result", said, { traceId, spanId: spanId(1) }));
  expect(await turnsOf(traceId)).toMatchObject([{ reward: 0.25, feedback: [{}] }]);
});

test("other records are not kept, and the reply counts them", async () => {
  const { traceId } = trace();
  const inSpan = { traceId, spanId: spanId(1) };
  const response = await sendLogs(
    record("", {}, { ...inSpan, body: { stringValue: "GET /health" } }),
    record("gen_ai.user.message"),
  );
  expect([response.status, await response.json()]).toEqual([
    200,
    {
      partialSuccess: { rejectedLogRecords: "2", errorMessage: "2 log records: they tell nothing of an agent's work" },
    },
  ]);
  expect((await service.request(`/v1/traces/${traceId}`)).status).toBe(404);
});

test("a damaged record costs only itself, and what is no export of logs is refused", async () => {
  const good = record("gen_ai.choice", {}, { traceId: trace().traceId, spanId: spanId(1) });
  expect((await (await sendLogs(good, { ...good, traceId: "short" })).json()).partialSuccess).toMatchObject({
    rejectedLogRecords: "1",
  });
  const answers = [
    await sendLogs({ ...good, traceId: "short" }),
    await service.post("/v1/logs", { resourceSpans: [{}] }),
    await service.post("/v1/logs", {}),
  ];
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 200]);
});

test("secrets in a record are masked, and erasure reaches it for good", async () => {
  const secret = `sk-ant-api03-${"aB3".repeat(30)}`;
  const prompt = record("codex.user_prompt", { "conversation.id": "gone", prompt: `Use ${secret} please` });
  await sendLogs(prompt);
  await service.settled();
  const [{ trace_id, input }] = await service.trajectories("conversation_id=gone");
  expect(input).toMatch(/^Use .* please$/);
  expect(await (await service.request(`/v1/traces/${trace_id}`)).text()).not.toContain(secret);

  await service.call("/v1/erasures", { type: "conversation", id: "gone" });
  expect((await (await sendLogs(prompt)).json()).partialSuccess.errorMessage).toContain("erased");
  expect((await service.request(`/v1/traces/${trace_id}`)).status).toBe(404);
});

test("where content is dropped, messages in records still give the failed call and the prompt's hash", async () => {
  const dropping = await startTestService();
  const operator = await signedInOperator(dropping.url, dropping.store);
  const policy = { method: "PUT", headers: { "content-type": "application/json" }, body: '{"content":"drop"}' };
  await operator.request("/v1/content-policies/*", policy);
  const seen = [];
  for (const target of [service, operator]) {
    const { agent, model, traceId } = trace();
    const tool_calls = [{ id: "c1", type: "function", function: { name: "pay", arguments: '{"a":1}' } }];
    const asked = [
      ["system.message", { content: "Be brief." }],
      ["user.message", { content: "Pay zebra" }],
    ];
    const calls = [
      [...asked, ["choice", { finish_reason: "tool_calls", message: { tool_calls } }]],
      [
        ...asked,
        ["assistant.message", { tool_calls }],
        ["tool.message", { id: "c1", content: '{"error":"declined"}' }],
        ["choice", { finish_reason: "stop", message: { content: "No luck." } }],
      ],
    ];
    const logRecords = calls.flatMap((told, call) =>
      told.map(([name, body]) =>
        record(
          `gen_ai.${name}`,
          {},
          { traceId, spanId: spanId(call + 2), body: { kvlistValue: { values: attributes(body) } } },
        ),
      ),
    );
    await target.post("/v1/logs", { resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
    await target.send([
      agent(1, null, {}, { duration: 100 }),
      model(2, 1, {}, { start: 2 }),
      model(3, 1, {}, { start: 50 }),
    ]);
    await Promise.all([service.settled(), dropping.settled()]);
    seen.push(...(await target.trajectories(`trace_id=${traceId}`)));
  }
  await dropping.close();
  const alike = {
    outcome: "ok",
    prompt_hash: seen[0].prompt_hash ?? "none",
    model_calls: [{}, {}],
    tool_calls: [{ name: "pay", outcome: "failed" }],
  };
  expect(seen).toMatchObject([
    { ...alike, input: "Pay zebra" },
    { ...alike, input: null },
  ]);
});

test("a session that is resumed does not lengthen its last turn, and its account's email finds it for erasure", async () => {
  const of = { "conversation.id": "resumed", "user.email": "ada@example.com" };
  const at = (ms: number) => ({ timeUnixNano: `${START_MS + ms}000000` });
  await sendLogs(
    record("codex.user_prompt", { ...of, prompt: "Hello" }, at(0)),
    record("codex.sse_event", { ...of, input_token_count: 5, output_token_count: 1 }, at(40)),
    record("codex.conversation_starts", of, at(86_400_000)),
  );
  await service.settled();
  expect(await service.trajectories("conversation_id=resumed")).toMatchObject([{ duration_ms: 40 }]);
  await service.call("/v1/erasures", { type: "user", id: "ada@example.com" });
  await service.settled();
  expect(await service.trajectories("conversation_id=resumed")).toEqual([]);
});
