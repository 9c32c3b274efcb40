import { OTLPTraceExporter as GrpcExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { OTLPTraceExporter as ProtoExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { expect, test } from "vitest";
import { exportOnce, finishedTurn } from "../../support/exporters.ts";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { freePort } from "../../support/ports.ts";
import { clientOf } from "../../support/service.ts";
import { otlpJson } from "../../support/spans.ts";
import { limit, moveTo, put, start, turnOf } from "./support.ts";

const putQuota = (client, quota: object) => put(client, "/v1/quota", quota);

test("there is no quota until an owner sets one, which no key can", async () => {
  const service = await start();
  expect(Object.values(await service.get("/v1/quota"))).toEqual([null, null, null, null, null]);
  const owner = await signedInOperator(service.url, service.store);
  const { key } = await makeKey(service.store, { scopes: ["read", "manage", "ingest"] });
  expect((await putQuota(clientOf(service.url, key), { spans: 1 })).status).toBe(403);
  for (const bad of [{ spans: -1 }, { bytes: 1.5 }, { spans_per_second: 0 }, { span: 1 }])
    expect((await putQuota(owner, bad)).status).toBe(400);
  expect(await (await putQuota(owner, { spans: 1 })).json()).toMatchObject({ spans: 1, bytes: null });
  expect((await owner.get("/v1/audit")).items[0]).toMatchObject({ action: "quota.set", actor: owner.name });
});

test.each(["spans", "bytes"])("past a quota of %s, exports are refused unread until the day ends", async (quota) => {
  const service = await start();
  moveTo("2031-03-01T23:59:30Z");
  await limit(service, { [quota]: 2 });
  await service.send(turnOf(3));
  const kept = turnOf(2);
  const message = `this project has used its quota of 2 ${quota} a day, until 2031-03-02 00:00 UTC or until an owner raises it`;
  for (const [path, body] of [
    ["/v1/traces", otlpJson(kept)],
    ["/v1/logs", "no export at all"],
    ["/v1/imports", { parts: [], more: false }],
  ] as const) {
    const refusal = await service.post(path, body);
    expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([429, "30"]);
    expect(await refusal.json()).toMatchObject({ message });
  }
  expect(await service.get("/v1/usage")).toMatchObject({ spans: 3, refused_exports: 3, reached: [{ quota, message }] });
  expect((await service.get("/v1/status")).warnings).toEqual([message]);
  expect(await (await service.request("/metrics")).text()).toMatch(
    new RegExp(`spanwheel_ingest_over_quota_total{.*quota="${quota}".*} 2`),
  );

  moveTo("2031-03-02T00:00:00Z");
  await service.send(kept);
  expect((await service.get("/v1/usage")).days).toMatchObject([{ spans: 3 }, { spans: 2 }]);
});

test("with every quota used up, turns are still read and erased, and an agent gets its release", async () => {
  const service = await start();
  await service.send(turnOf(1, { "user.id": "ann" }));
  await limit(service, { spans: 0, bytes: 0, rollouts: 0, model_tokens: 0, spans_per_second: 1 });
  const op = await signedInOperator(service.url, service.store);
  await op.approve(await op.propose("test", { prompt: { text: "Be brief." } }));
  const agent = clientOf(service.url, (await makeKey(service.store, { scopes: ["agent"] })).key);
  expect(JSON.stringify(await agent.get("/v1/agents/test/release"))).toContain("Be brief.");
  expect((await op.get("/v1/trajectories")).total).toBe(1);
  await op.call("/v1/erasures", { type: "user", id: "ann", rewrite_files: false });
  expect((await op.get("/v1/trajectories")).total).toBe(0);
});

test("a rate lets ten seconds' worth in at once, also of exports that come together, and is one store's alone", async () => {
  const [service, other] = [await start(), await start()];
  moveTo("2031-03-01T12:00:00Z");
  for (const one of [service, other]) await limit(one, { spans_per_second: 2 });
  const answers = await Promise.all(Array.from({ length: 8 }, () => service.post("/v1/traces", otlpJson(turnOf(9)))));
  const refused = answers.filter(({ status }) => status === 429);
  expect(refused.map(({ headers }) => headers.get("retry-after"))).toEqual(Array(5).fill("4"));
  expect((await refused[0].json()).message).toBe("this project is past its rate of 2 spans a second; retry in 4 s");
  await other.send(turnOf(9));

  moveTo("2031-03-01T12:00:04Z");
  await service.send(turnOf(9));
  expect((await service.get("/v1/usage")).spans).toBe(36);
});

test("the official HTTP exporter waits out a rate, and gives up at once on a day's quota", async () => {
  const service = await start();
  const exporter = () => new ProtoExporter({ url: `${service.url}/v1/traces` });
  moveTo("2031-03-01T12:00:00Z");
  await limit(service, { spans_per_second: 1 });
  await service.send(turnOf(11));
  const exporting = exportOnce(exporter(), finishedTurn().spans);
  await expect.poll(async () => (await service.get("/v1/usage")).refused_exports).toBeGreaterThan(0);
  moveTo("2031-03-01T12:00:01Z");
  expect(await exporting).toBeUndefined();
  expect((await service.get("/v1/usage")).spans).toBe(14);

  moveTo("2031-03-02T12:00:00Z");
  await limit(service, { spans: 0 });
  expect(await exportOnce(exporter(), finishedTurn().spans)).toBeDefined();
  expect((await service.get("/v1/usage")).today).toMatchObject({ spans: 0, refused_exports: 1 });
});

test("the official gRPC exporter is told RESOURCE_EXHAUSTED with RetryInfo, and its retry over HTTP counts once", async () => {
  const service = await start({ grpcPort: await freePort() });
  const exporter = () => new GrpcExporter({ url: `http://${service.grpcAddress}` });
  const { spans } = finishedTurn();
  moveTo("2031-03-01T12:00:00Z");
  await limit(service, { spans: 0 });
  const error = await exportOnce(exporter(), spans);
  expect(error).toMatchObject({ code: 8, details: expect.stringContaining("quota of 0 spans a day") });
  const sixtySeconds = Buffer.from([0x0a, 2, 0x08, 60]);
  expect(error.metadata.get("google.rpc.retryinfo-bin")).toEqual([sixtySeconds]);
  expect(error.metadata.get("grpc-status-details-bin")[0].toString()).toContain(
    `type.googleapis.com/google.rpc.RetryInfo\x12\x04${sixtySeconds}`,
  );

  await limit(service, {});
  expect(await exportOnce(exporter(), spans)).toBeUndefined();
  const { bytes } = await service.get("/v1/usage");
  expect(await exportOnce(new ProtoExporter({ url: `${service.url}/v1/traces` }), spans)).toBeUndefined();
  expect(await service.get("/v1/usage")).toMatchObject({ spans: 3, bytes });
});
