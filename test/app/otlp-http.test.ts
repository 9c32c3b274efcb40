import { DatabaseSync } from "node:sqlite";
import { deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { encodeProtobuf, messageType } from "../../src/otlp/index.ts";
import { databaseFile } from "../../src/storage/index.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { decoded, messages, otlpJson, result, spansIn, trace, usage } from "../support/spans.ts";

const LIMIT = 100_000;
const PROTOBUF = "application/x-protobuf";
let service: TestService;
beforeAll(async () => {
  service = await startTestService({ maxRequestBytes: LIMIT });
});
afterAll(() => service.close());

const post = (body, type = "application/json", headers = {}, path = "/v1/traces") =>
  service.request(path, {
    method: "POST",
    headers: { "content-type": type, ...headers },
    body,
    duplex: "half",
  } as RequestInit);
const jsonOf = (spans: object[]) => JSON.stringify(otlpJson(spans));
const stored = async (traceId: string) => spansIn(await service.get(`/v1/traces/${traceId}`));
const turnsOf = async (traceId: string) => {
  await service.settled();
  return service.trajectories(`trace_id=${traceId}`);
};

describe("success", () => {
  test("a protobuf export gets an empty protobuf reply", async () => {
    const { agent, traceId } = trace();
    const response = await post(encodeProtobuf(decoded([agent(1, null)])), PROTOBUF);
    expect([response.status, response.headers.get("content-type"), await response.text()]).toEqual([200, PROTOBUF, ""]);
    expect(await stored(traceId)).toHaveLength(1);
  });

  test("a charset parameter is ignored", async () => {
    const response = await post(jsonOf([trace().agent(1, null)]), "Application/JSON; charset=utf-8");
    expect([response.status, await response.json()]).toEqual([200, {}]);
  });

  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["zstd", zstdCompressSync],
  ])("%s JSON in chunks without a length is the same as plain", async (coding, compress) => {
    const { agent, traceId } = trace();
    const body = compress(jsonOf([agent(1, null)]));
    const chunks = ReadableStream.from([body.subarray(0, 9), body.subarray(9)]);
    expect((await post(chunks, "application/json", { "content-encoding": coding })).status).toBe(200);
    expect(await stored(traceId)).toEqual([agent(1, null)]);
  });

  test.each([
    ["", PROTOBUF],
    ["{}", "application/json"],
    ['{"resourceSpans":[{"scopeSpans":[{}]}]}', "application/json"],
  ])("the empty request %j succeeds", async (body, type) => {
    expect((await post(body, type)).status).toBe(200);
  });

  test("token counts are the same as strings and as numbers", async () => {
    const { agent, model, traceId } = trace();
    const counted = (id: number, intValue: unknown) => {
      const span = model(id, 1);
      return { ...span, attributes: [...span.attributes, { key: "gen_ai.usage.input_tokens", value: { intValue } }] };
    };
    await service.send([agent(1, null), counted(2, "25"), counted(3, 25)]);
    expect((await turnsOf(traceId))[0].model_calls.map((call) => call.usage.input_tokens)).toEqual([25, 25]);
  });

  test("NUL and half an emoji are stored, beside a clean span, as visible and well-formed text", async () => {
    const { agent, tool, traceId } = trace();
    const root = agent(1, null, {
      "gen_ai.input.messages": messages("user", "x\0y\ud83d"),
      "gen_ai.conversation.id": "c\0",
    });
    await service.send([
      root,
      tool(2, 1, "a\0", result("a\0b")),
      tool(3, 1, "b", result("cut \ud83d")),
      tool(4, 1, "c"),
    ]);
    expect((await turnsOf(traceId))[0].tool_calls.map((call) => call.result)).toEqual(["a\0b", "cut \ufffd", null]);
    const { items } = await service.get(`/v1/trajectories?trace_id=${traceId}`);
    expect(items[0]).toMatchObject({ input: "x␀y\ufffd", conversation_id: "c␀" });
  });

  test("a batch sent again, also at the same time, counts once", async () => {
    const { agent, model, tool, traceId } = trace();
    const spans = [agent(1, null, { "gen_ai.agent.name": "twice" }), model(2, 1, usage(10, 1)), tool(3, 1, "t")];
    await Promise.all([service.send(spans), service.send(spans), service.send(spans.slice(1))]);
    await service.send(spans);
    expect(await turnsOf(traceId)).toMatchObject([{ usage: { input_tokens: 10 } }]);
    expect(await stored(traceId)).toHaveLength(3);
    expect((await service.get("/v1/stats/tools?agent=twice")).items).toMatchObject([{ name: "t", calls: 1 }]);
  });

  test("a turn spread over requests is updated without being asked", async () => {
    const { agent, tool, traceId } = trace();
    await service.send([tool(2, 1, "t")]);
    await service.send([agent(1, null)]);
    await expect
      .poll(async () => (await service.get(`/v1/trajectories?trace_id=${traceId}`)).items)
      .toMatchObject([{ complete: true }]);
  });

  test("metrics are acknowledged with a warning", async () => {
    const response = await post("{}", "application/json", {}, "/v1/metrics");
    expect(await response.json()).toEqual({ partialSuccess: { errorMessage: expect.stringContaining("not kept") } });
  });
});

describe("refusal", () => {
  test("a bad span among good ones is a partial success", async () => {
    const { agent, traceId } = trace();
    const reply = await service.send([agent(1, null), { ...agent(2, null), spanId: "" }]);
    expect(reply.partialSuccess).toEqual({
      rejectedSpans: "1",
      errorMessage: "1 span: the span id must be 8 bytes, not 0",
    });
    expect(await stored(traceId)).toHaveLength(1);
  });

  test("undecodable protobuf gets a protobuf Status with a BadRequest", async () => {
    const response = await post(Buffer.from([0x0a, 0x7f, 0x01]), PROTOBUF);
    expect([response.status, response.headers.get("content-type")]).toEqual([400, PROTOBUF]);
    expect(messageType("Failure").decode(Buffer.from(await response.arrayBuffer()))).toMatchObject({
      code: 3,
      message: expect.stringContaining("not an OTLP trace request"),
      details: [{ typeUrl: "type.googleapis.com/google.rpc.BadRequest" }],
    });
  });

  test.each([
    ["only bad spans", 400, () => post(jsonOf([{ traceId: "x" }]))],
    ["broken JSON", 400, () => post("{")],
    [
      "broken gzip",
      400,
      () => post(gzipSync("{}").subarray(0, 12), "application/json", { "content-encoding": "gzip" }),
    ],
    ["another media type", 415, () => post("{}", "text/plain")],
    ["another coding", 415, () => post("{}", "application/json", { "content-encoding": "br" })],
    ["another method", 405, () => service.request("/v1/traces")],
  ])("%s: %i with a Status", async (_, status, send) => {
    const response = await send();
    expect(response.status).toBe(status);
    expect(await response.json()).toMatchObject({ code: expect.any(Number), message: expect.stringMatching(/\w+/) });
  });

  test("the size limit is exact, and measured after inflating", async () => {
    const gzipped = (size: number) =>
      post(gzipSync("{}".padEnd(size)), "application/json", { "content-encoding": "gzip" });
    expect((await gzipped(LIMIT)).status).toBe(200);
    expect((await gzipped(LIMIT + 1)).status).toBe(413);
    expect((await post("{}".padEnd(LIMIT + 1))).status).toBe(413);
    expect((await post(ReadableStream.from(Array(80).fill(Buffer.alloc(LIMIT, " "))))).status).toBe(413);
  });

  test("while another process holds the database: 503 with Retry-After, and the retry is stored", async () => {
    const { agent, traceId } = trace();
    const holder = new DatabaseSync(databaseFile(service.data));
    holder.exec("begin immediate");
    const refused = await post(jsonOf([agent(1, null)])).finally(() => holder.close());
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    expect((await service.request(`/v1/traces/${traceId}`)).status).toBe(404);
    await service.send([agent(1, null)]);
    expect(await turnsOf(traceId)).toHaveLength(1);
  });

  test("a fault of our own is 503 too, since clients drop a batch on 500", async () => {
    vi.spyOn(service.store.keys, "find").mockRejectedValueOnce(new TypeError("bug"));
    expect((await post("{}", "application/json", { authorization: "Bearer x" })).status).toBe(503);
  });
});

test("a store that is behind gets 503 instead of a growing queue, and what was queued is stored", async () => {
  const roomy = await startTestService();
  const { promise: disk, resolve: finishWrite } = Promise.withResolvers<void>();
  const append = roomy.store.traces.append;
  const stalled = vi
    .spyOn(roomy.store.traces, "append")
    .mockImplementation((arrivals) => disk.then(() => append(arrivals)));
  const { span, traceId } = trace();
  const queued = roomy.send([span(1, null, "big", { text: "x".repeat(33 * 2 ** 20) })]);
  await expect.poll(() => stalled.mock.calls.length).toBe(1);
  expect((await roomy.post("/v1/traces", otlpJson([span(2, null, "late")]))).status).toBe(503);
  finishWrite();
  await queued;
  expect(spansIn(await roomy.get(`/v1/traces/${traceId}`)).map(({ name }) => name)).toEqual(["big"]);
  await roomy.close();
});

test("health, metrics and OpenAPI are served", async () => {
  expect([await service.get("/healthz"), await service.get("/readyz")]).toEqual([
    { status: "ok" },
    { status: "ready" },
  ]);
  expect(await (await service.request("/metrics")).text()).toMatch(
    /spanwheel_ingest_spans_total\{result="stored"\} [1-9]/,
  );
  const { paths } = await service.get("/openapi.json");
  const { requestBody, responses } = paths["/v1/traces"].post;
  for (const { content } of [requestBody, responses[200], responses.default])
    expect(Object.keys(content)).toEqual(["application/json", PROTOBUF]);
  expect(responses.default.content["application/json"].schema.$ref).toMatch(/OtlpStatus$/);
  expect(paths["/v1/trajectories"].get.parameters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["trace_id", "cursor"]),
  );
});
