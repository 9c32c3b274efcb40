import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:http2";
import { Client, credentials, Metadata, type ServiceError, status } from "@grpc/grpc-js";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { exportOnce, finishedTurn, withInvalidId } from "../support/exporters.ts";
import { makeKey } from "../support/operator.ts";
import { freePort } from "../support/ports.ts";
import { clientOf, startTestService, type TestService } from "../support/service.ts";

const LIMIT = 64 * 1024;

function send(service: TestService, spans, { key = "", ...options } = {}) {
  const metadata = new Metadata();
  if (key) metadata.set("authorization", `Bearer ${key}`);
  return exportOnce(new OTLPTraceExporter({ url: `http://${service.grpcAddress}`, metadata, ...options }), spans);
}

function call(service: TestService, method: string, body: Buffer) {
  const client = new Client(service.grpcAddress!, credentials.createInsecure());
  onTestFinished(() => client.close());
  const asIs = (bytes: Buffer) => bytes;
  return new Promise<{ error: ServiceError | null; reply?: Buffer }>((resolve) =>
    client.makeUnaryRequest(`/opentelemetry.proto.collector.${method}/Export`, asIs, asIs, body, (error, reply) =>
      resolve({ error, reply }),
    ),
  );
}

describe("an open service", () => {
  let service: TestService;
  beforeAll(async () => {
    service = await startTestService({ grpcPort: await freePort(), maxRequestBytes: LIMIT });
  });
  afterAll(() => service.close());
  const statusOf = async (traceId: string) => (await service.request(`/v1/traces/${traceId}`)).status;

  test.each(["none", "gzip"])("refuses a request over the limit with compression %s", async (compression) => {
    const { traceId, spans } = finishedTurn({ output: "x".repeat(LIMIT) });
    expect(await send(service, spans, { compression })).toMatchObject({ code: status.RESOURCE_EXHAUSTED });
    expect(await statusOf(traceId)).toBe(404);
    expect(await send(service, finishedTurn().spans, { compression })).toBeUndefined();
  });

  test("answers UNAVAILABLE while the store fails, without its error, and takes the retry", async () => {
    const append = vi.spyOn(service.store.traces, "append").mockRejectedValue(new Error("disk full"));
    const { traceId, spans } = finishedTurn();
    const error = await send(service, spans);
    append.mockRestore();
    expect(error).toMatchObject({ code: status.UNAVAILABLE, details: "the spans could not be stored; retry shortly" });
    expect(await statusOf(traceId)).toBe(404);
    expect(await send(service, spans)).toBeUndefined();
    expect(await statusOf(traceId)).toBe(200);
  });

  test("answers INVALID_ARGUMENT to bytes that are no request, and to one without a valid span", async () => {
    const { error } = await call(service, "trace.v1.TraceService", Buffer.from("not protobuf"));
    expect(error?.code).toBe(status.INVALID_ARGUMENT);
    expect(await send(service, finishedTurn().spans.map(withInvalidId))).toMatchObject({
      code: status.INVALID_ARGUMENT,
    });
  });

  test("takes an empty request", async () => {
    expect(await call(service, "trace.v1.TraceService", Buffer.alloc(0))).toEqual({
      error: null,
      reply: Buffer.alloc(0),
    });
  });

  test("acknowledges metrics with a warning", async () => {
    const { error, reply } = await call(service, "metrics.v1.MetricsService", Buffer.alloc(LIMIT / 2));
    expect(error).toBeNull();
    expect(String(reply)).toContain("keeps traces and logs only");
  });

  test("takes more concurrent calls than one connection runs at a time", async () => {
    const turns = Array.from({ length: 80 }, () => finishedTurn());
    expect(await Promise.all(turns.map(({ spans }) => send(service, spans)))).toEqual(turns.map(() => undefined));
    expect(await Promise.all(turns.map(({ traceId }) => statusOf(traceId)))).toEqual(turns.map(() => 200));
  });

  test("a second service on the same gRPC port still serves HTTP", async () => {
    const second = await startTestService({ grpcPort: Number(service.grpcAddress!.split(":")[1]) });
    onTestFinished(() => second.close());
    expect(second.grpcAddress).toBeNull();
    expect((await second.request("/healthz")).status).toBe(200);
  });
});

describe("a service that requires keys", () => {
  let service: TestService;
  beforeAll(async () => {
    service = await startTestService({ grpcPort: await freePort(), requireKeys: true });
  });
  afterAll(() => service.close());
  const newKey = (scope, agent?: string) => makeKey(service.store, { scopes: [scope], agent });
  async function agentsOf(traceId: string) {
    await service.settled();
    const turns = await clientOf(service.url, (await newKey("read")).key).trajectories(`trace_id=${traceId}`);
    return turns.map(({ agent }) => agent);
  }

  test("refuses a missing, unknown, revoked or wrongly scoped key, and stores nothing", async () => {
    const { traceId, spans } = finishedTurn();
    const revoked = await newKey("ingest");
    await service.store.keys.revoke(revoked.id);
    for (const key of ["", "swk_unknown", revoked.key]) {
      expect(await send(service, spans, { key })).toMatchObject({ code: status.UNAUTHENTICATED });
    }
    expect(await send(service, spans, { key: (await newKey("read")).key })).toMatchObject({
      code: status.PERMISSION_DENIED,
      details: 'this key lacks the scope "ingest"',
    });
    expect(await agentsOf(traceId)).toEqual([]);
  });

  test("accepts an ingest key", async () => {
    const { traceId, spans } = finishedTurn();
    expect(await send(service, spans, { key: (await newKey("ingest")).key })).toBeUndefined();
    expect(await agentsOf(traceId)).toEqual(["exporters"]);
  });

  test("files a bound key's spans under its agent, and refuses those that name another", async () => {
    const { key } = await newKey("ingest", "größe 📏");
    const [own, foreign] = [finishedTurn(), finishedTurn({ resource: { "spanwheel.agent": "billing" } })];
    expect(await send(service, own.spans, { key })).toBeUndefined();
    expect(await send(service, foreign.spans, { key })).toMatchObject({
      code: status.PERMISSION_DENIED,
      details: expect.stringContaining("größe 📏"),
    });
    expect([await agentsOf(own.traceId), await agentsOf(foreign.traceId)]).toEqual([["größe 📏"], []]);
  });
});

test("a call that is being stored when the service closes is still answered", async () => {
  const service = await startTestService({ grpcPort: await freePort() });
  const append = service.store.traces.append.bind(service.store.traces);
  let closed: Promise<void> | undefined;
  vi.spyOn(service.store.traces, "append").mockImplementation(async (arrivals) => {
    closed = service.close();
    await new Promise((resolve) => setTimeout(resolve, 100));
    return append(arrivals);
  });
  expect(await send(service, finishedTurn().spans)).toBeUndefined();
  await expect(closed).resolves.toBeUndefined();
});

describe("one read limit", () => {
  const MIB = 1024 * 1024;
  let service: TestService;
  beforeAll(async () => {
    service = await startTestService({ grpcPort: await freePort() });
  });
  afterAll(() => service.close());

  function openCall(prefix: number[]) {
    const session = connect(`http://${service.grpcAddress}`);
    onTestFinished(() => session.destroy());
    const path = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";
    const stream = session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc" });
    stream.on("error", () => {}).write(Buffer.from(prefix));
    return stream;
  }
  function openPost() {
    const headers = { "content-type": "application/x-protobuf", "content-length": 16 * MIB };
    return request(`${service.url}/v1/traces`, { method: "POST", headers }).on("error", () => {});
  }
  // Bytes that are no export are refused as invalid once they have been read whole.
  const junk = Buffer.alloc(2 * MIB, 255);
  const overGrpc = async () => (await call(service, "trace.v1.TraceService", junk)).error?.code;
  async function overHttp() {
    const headers = { "content-type": "application/x-protobuf" };
    return (await service.request("/v1/traces", { method: "POST", headers, body: junk })).status;
  }

  test.each([
    ["HTTP", "gRPC", openPost, overGrpc, status.UNAVAILABLE, status.INVALID_ARGUMENT],
    ["gRPC", "HTTP", () => openCall([0, 1, 0, 0, 0]), overHttp, 503, 400],
  ])("uploads over %s fill it for %s too, until they stall", async (_from, _to, open, probe, crowded, read) => {
    // The service shares this clock, by which no upload stalls while it stands still.
    let idle = 0;
    const clock = vi.spyOn(performance, "eventLoopUtilization").mockImplementation(() => ({ idle }));
    onTestFinished(() => clock.mockRestore());
    const uploads = [];
    // A probe may get in first and crowd an upload out, so there is another for each.
    function probeBesideMore() {
      uploads.push(open());
      uploads.at(-1).write(Buffer.alloc(7 * MIB));
      return probe();
    }
    await expect.poll(probeBesideMore).toBe(crowded);
    function probeLater() {
      idle += 1000;
      return probe();
    }
    await expect.poll(probeLater).toBe(read);
    for (const upload of uploads) upload.destroy();
  });

  test.each([
    ["nothing", []],
    ["half a prefix", [0, 0]],
    ["less than it declares", [0, 0, 0, 0, 9, 10, 0]],
  ])("a call that sends %s is refused", async (_, bytes) => {
    const [headers] = await once(openCall(bytes).end(), "response");
    expect(headers["grpc-status"]).toBe(String(status.INVALID_ARGUMENT));
  });
});
