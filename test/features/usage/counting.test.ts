import { expect, test, vi } from "vitest";
import { encodeProtobuf } from "../../../src/otlp/index.ts";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { clientOf } from "../../support/service.ts";
import { attributes, decoded, messages, otlpJson, START_MS, spanId, trace } from "../../support/spans.ts";
import { amountsOf, moveTo, put, start, turnOf } from "./support.ts";

test("a span counts once, in any batching and encoding, and on any of two replicas at once", async () => {
  const service = await start();
  const replicas = [service, await start({ data: service.data })];
  // The first is longer than what a trace's own row remembers.
  const spans = [...turnOf(300), ...turnOf(5), ...turnOf(1)];
  const inProtobuf = (some: object[]) =>
    replicas[1].request("/v1/traces", {
      method: "POST",
      headers: { "content-type": "application/x-protobuf" },
      body: encodeProtobuf(decoded(some)),
    });
  await service.send([...spans.slice(0, 200), spans[0], spans[199]]);
  expect(await service.get("/v1/usage")).toMatchObject(amountsOf(spans.slice(0, 200)));

  const strides = [1, 2, 3, 5, 7].map((stride) => spans.filter((_, at) => at % stride === 0));
  await Promise.all(strides.flatMap((some) => [service.send(some.toReversed()), inProtobuf(some)]));
  for (const replica of replicas) expect(await replica.get("/v1/usage")).toMatchObject(amountsOf(spans));
});

test("what is refused, rejected or lost with its commit counts nothing, and its retry once", async () => {
  const service = await start();
  const spans = turnOf(3, { "spanwheel.agent": "shop" });
  const bound = clientOf(service.url, (await makeKey(service.store, { scopes: ["ingest", "read"], agent: "x" })).key);
  const free = clientOf(service.url, (await makeKey(service.store, { scopes: ["ingest", "read"] })).key);
  expect((await bound.post("/v1/traces", otlpJson([...turnOf(1), ...spans]))).status).toBe(403);
  expect((await bound.request("/v1/usage")).status).toBe(403);
  expect(await free.get("/v1/usage")).toMatchObject({ spans: 0, bytes: 0, days: [] });

  // The commit is made, and its answer is lost.
  const { append } = service.store.traces;
  vi.spyOn(service.store.traces, "append").mockImplementationOnce((arrivals) =>
    append(arrivals).then(() => Promise.reject(new Error("the connection broke"))),
  );
  expect((await free.post("/v1/traces", otlpJson(spans))).status).toBe(503);
  await free.send([...spans, { ...spans[0], spanId: spanId(0) }]);
  expect(await free.get("/v1/usage")).toMatchObject(amountsOf(spans));
});

test("log records and imports count, once", async () => {
  const service = await start();
  const logRecords = [
    {
      timeUnixNano: `${START_MS}000000`,
      eventName: "gen_ai.choice",
      traceId: trace().traceId,
      spanId: spanId(1),
      attributes: attributes({ index: 0 }),
    },
    { timeUnixNano: `${START_MS}000000`, body: { stringValue: "the disk is nearly full" } },
  ];
  const spans = turnOf(4);
  const parts = [{ spans: encodeProtobuf(decoded(spans)).toString("base64") }];
  for (const _ of [1, 2]) {
    await service.call("/v1/logs", { resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
    await service.call("/v1/imports", { parts, more: false });
    expect((await service.get("/v1/usage")).spans).toBe(5);
  }
  await service.send(spans);
  expect((await service.get("/v1/usage")).spans).toBe(5);
});

test("a span belongs to the day on which it first came, whatever is later done to it", async () => {
  const service = await start();
  const [ann, bob] = ["ann", "bob"].map((user) =>
    turnOf(2, { "user.id": user, "gen_ai.input.messages": messages("user", "My long and private question") }),
  );
  const later = turnOf(3);
  moveTo("2031-03-01T23:59:59Z");
  await service.send([...ann, ...bob]);
  moveTo("2031-03-02T00:00:00Z");
  await service.send([...ann, ...later]);
  const days = [
    { day: "2031-03-01", ...amountsOf([...ann, ...bob]) },
    { day: "2031-03-02", ...amountsOf(later) },
  ];
  expect(await service.get("/v1/usage")).toMatchObject({ spans: 7, days, today: days[1] });

  const op = await signedInOperator(service.url, service.store);
  expect((await put(op, "/v1/content-policies/test", { content: "drop" })).status).toBe(200);
  expect((await op.call("/v1/screenings", {})).traces).toBe(3);
  expect((await op.call("/v1/erasures", { type: "user", id: "bob", rewrite_files: false })).traces).toBe(1);
  await service.store.rules.invalidate();
  await service.settled();
  await op.send([...ann, bob[0]]);
  expect((await op.get("/v1/trajectories")).total).toBe(2);
  expect((await op.get("/v1/usage")).days).toMatchObject(days);

  expect(await op.get("/v1/usage?from=2031-03-02")).toMatchObject({ ...amountsOf(later), days: [days[1]] });
  expect(await (await op.request("/v1/usage?to=2031-03-01&format=csv")).text()).toBe(
    `day,spans,bytes,rollouts,model_tokens,refused_exports\n2031-03-01,4,${days[0].bytes},0,0,0\n`,
  );
  for (const query of ["from=yesterday", "from=2031-02-30", "from=2031-03-02&to=2031-03-01"])
    expect((await op.request(`/v1/usage?${query}`)).status).toBe(400);
});
