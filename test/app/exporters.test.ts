import { DiagLogLevel, diag } from "@opentelemetry/api";
import { OTLPTraceExporter as GrpcExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtoExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { EXPORTED_TURN, exportOnce, finishedTurn, withInvalidId } from "../support/exporters.ts";
import { freePort } from "../support/ports.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { spansIn } from "../support/spans.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService({ grpcPort: await freePort() });
});
afterAll(() => service.close());

const EXPORTERS = {
  protobuf: (options = {}) => new ProtoExporter({ url: `${service.url}/v1/traces`, ...options }),
  JSON: (options = {}) => new JsonExporter({ url: `${service.url}/v1/traces`, ...options }),
  gRPC: (options = {}) => new GrpcExporter({ url: `http://${service.grpcAddress}`, ...options }),
};

describe.each(Object.entries(EXPORTERS))("the official %s exporter", (_name, exporter) => {
  test.each(["none", "gzip"])("delivers a turn with compression %s", async (compression) => {
    const { traceId, spans } = finishedTurn();
    expect(await exportOnce(exporter({ compression }), spans)).toBeUndefined();
    await service.settled();
    expect(await service.trajectories(`trace_id=${traceId}`)).toMatchObject([{ agent: "exporters", ...EXPORTED_TURN }]);
  });

  test("delivers a batch above gRPC's usual 4 MiB", async () => {
    const { traceId, spans } = finishedTurn({ output: "x".repeat(5 * 2 ** 20) });
    expect(await exportOnce(exporter(), spans)).toBeUndefined();
    expect(spansIn(await service.get(`/v1/traces/${traceId}`))).toHaveLength(3);
  });

  test("understands a partial success, and the valid spans are kept", async () => {
    const warn = vi.fn();
    diag.setLogger({ warn, error: warn, info() {}, debug() {}, verbose() {} }, DiagLogLevel.WARN);
    onTestFinished(() => diag.disable());
    const { traceId, spans } = finishedTurn();
    expect(await exportOnce(exporter(), [...spans, withInvalidId(spans[0])])).toBeUndefined();
    expect(warn.mock.calls.join()).toMatch(/Partial Success.*"rejectedSpans":"?1\b.*1 span: /);
    expect(spansIn(await service.get(`/v1/traces/${traceId}`))).toHaveLength(3);
  });
});

test.each(["protobuf", "JSON"] as const)("the %s exporter retries after the store failed once", async (name) => {
  const append = vi.spyOn(service.store.traces, "append").mockRejectedValueOnce(new Error("disk full"));
  onTestFinished(() => append.mockRestore());
  const { traceId, spans } = finishedTurn();
  expect(await exportOnce(EXPORTERS[name](), spans)).toBeUndefined();
  expect(append).toHaveBeenCalledTimes(2);
  expect(spansIn(await service.get(`/v1/traces/${traceId}`))).toHaveLength(3);
});
