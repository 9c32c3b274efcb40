// Damaged exports of real instrumentation, sent to the real service and read back through every view of them.
import { isDeepStrictEqual } from "node:util";
import { deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import * as fc from "fast-check";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openStore, startService } from "../../src/app/index.ts";
import { parseEmbedded } from "../../src/lib/json.ts";
import { PolicySettings } from "../../src/model/content-policy.ts";
import { decodeJson, decodeProtobuf, encodeProtobuf } from "../../src/otlp/index.ts";
import { Indexer } from "../../src/pipeline/index.ts";
import { capturesIn, loadCapture } from "../analysis/dialects/captures.ts";
import { locationOf } from "../support/location.ts";
import { clientOf, removeFolder, temporaryFolder } from "../support/service.ts";
import { encodeJson, spansIn } from "../support/spans.ts";
import { byteEdits, fieldEdits, PROGRAM_FAULT, runs, withEdits, withFields } from "./mutations.ts";

const [PROTOBUF, JSON_TYPE] = ["application/x-protobuf", "application/json"];
const POLICIES = [
  {},
  { content: "drop" },
  { mask_personal: ["email", "phone", "card"], mask_patterns: ["\\d{3}"] },
].map((settings) => PolicySettings.parse(settings));

const traces = ["diagnostics-otel", "frameworks", "shop"]
  .flatMap((group) => capturesIn(group).flatMap((name) => loadCapture(group, name).requests.flat()))
  .values();
const samples = [...Map.groupBy(traces, ({ traceId }) => traceId).values()].filter(
  (spans) => spans.length > 1 && encodeProtobuf(spans).length < 100_000,
);

const data = temporaryFolder();
const faults: string[] = [];
const log = pino({ level: "error" }, { write: (line) => void faults.push(line) });
let store: Awaited<ReturnType<typeof openStore>>;
let service: Awaited<ReturnType<typeof startService>>;
let client: ReturnType<typeof clientOf>;
let sent = 0;

beforeAll(async () => {
  store = await openStore(locationOf(data));
  service = await startService(store, { host: "127.0.0.1", port: 0, background: false }, log);
  client = clientOf(service.url);
});
afterAll(async () => {
  await service.close();
  await store.close();
  removeFolder(data);
});

/** A sample under a new trace id, so that one run's spans do not outrank the next one's. */
function sampleJson(index: number) {
  const json = encodeJson(samples[index % samples.length]);
  const traceId = (++sent).toString(16).padStart(32, "a");
  for (const span of spansIn(json)) span.traceId = traceId;
  return json;
}
const bytesOf = (json: object) => Buffer.from(JSON.stringify(json));
const sampleProtobuf = (index: number) => encodeProtobuf(decodeJson(bytesOf(sampleJson(index))).spans);

async function expectReadable(path: string) {
  const response = await client.request(path);
  expect(response.status, `${path}: ${await response.text()}`).toBe(200);
}

/** The service answers its own faults with 503, and only logs those in deriving, so both count as failures. */
async function check(body: Buffer, type: string, policy = 0, coding = "identity") {
  await store.policies.set({ agent: "*", ...POLICIES[policy] }, "test");
  const headers = { "content-type": type, "content-encoding": coding };
  const response = await client.request("/v1/traces", {
    method: "POST",
    headers,
    body,
    signal: AbortSignal.timeout(20_000),
  });
  const answer = await response.text();
  expect([200, 400], answer).toContain(response.status);
  expect(answer).not.toMatch(PROGRAM_FAULT);
  if (response.ok && coding === "identity") {
    await (await Indexer.open(store, log)).catchUp();
    const { spans } = (type === PROTOBUF ? decodeProtobuf : decodeJson)(body);
    for (const traceId of new Set(spans.map((span) => span.traceId))) {
      await Promise.all([`/v1/traces/${traceId}`, `/api/traces/${traceId}`].map(expectReadable));
      await client.trajectories(`trace_id=${traceId}`);
    }
  }
  expect(faults.splice(0)).toEqual([]);
  return response.status;
}

const [sample, policy] = [fc.noBias(fc.nat()), fc.nat(POLICIES.length - 1)];

describe.each([
  [PROTOBUF, sampleProtobuf],
  [JSON_TYPE, (index: number) => bytesOf(sampleJson(index))],
])("%s", (type, bodyOf) => {
  test("with damaged bytes is stored or refused", async () => {
    const statuses = new Set();
    const property = fc.asyncProperty(sample, byteEdits, policy, async (index, edits, policy) => {
      statuses.add(await check(withEdits(bodyOf(index), edits), type, policy));
    });
    await fc.assert(property, runs(25));
    expect(statuses).toEqual(new Set([200, 400]));
  });

  test("of random bytes, or damaged after compression, is stored or refused", async () => {
    const codings = Object.entries({ gzip: gzipSync, deflate: deflateSync, zstd: zstdCompressSync });
    const property = fc.asyncProperty(
      sample,
      byteEdits,
      fc.uint8Array(),
      fc.constantFrom(...codings),
      async (index, edits, noise, [coding, compress]) => {
        await check(Buffer.from(noise), type);
        await check(withEdits(compress(bodyOf(index)), edits), type, 0, coding);
      },
    );
    await fc.assert(property, runs(15));
  });
});

test("JSON with fields of any type is stored or refused", async () => {
  const property = fc.asyncProperty(sample, fieldEdits, policy, async (index, edits, policy) => {
    await check(bytesOf(withFields(sampleJson(index), edits)), JSON_TYPE, policy);
  });
  await fc.assert(property, runs(25));
});

function wireValue(value: unknown) {
  if (typeof value === "number") return Number.isSafeInteger(value) ? { intValue: value } : { doubleValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  return { stringValue: typeof value === "string" ? value : JSON.stringify(value) };
}

test("well-formed spans with odd values, times and parents, also inside their messages, are stored", async () => {
  const shuffles = fc.array(fc.tuple(sample, sample, fc.constantFrom(0n, 1n, 2n ** 63n, 2n ** 64n - 1n)), {
    maxLength: 2,
  });
  const property = fc.asyncProperty(sample, fieldEdits, shuffles, policy, async (index, edits, shuffles, policy) => {
    const json = sampleJson(index);
    const spans = spansIn(json);
    const leaves = spans.flatMap((span) => [span, ...(span.events ?? [])]).flatMap((holder) => holder.attributes ?? []);
    const values = leaves.map(({ value }) => parseEmbedded(value?.stringValue) ?? null);
    const damaged = withFields(values, edits);
    for (const [at, leaf] of leaves.entries()) {
      if (!isDeepStrictEqual(damaged[at], values[at])) leaf.value = wireValue(damaged[at]);
    }
    for (const [one, other, time] of shuffles) {
      const span = spans[one % spans.length];
      span.parentSpanId = spans[other % spans.length].spanId;
      span[one % 3 ? "endTimeUnixNano" : "startTimeUnixNano"] = String(time);
    }
    expect(await check(bytesOf(json), JSON_TYPE, policy)).toBe(200);
  });
  await fc.assert(property, runs(50));
});

test("all that was stored can be listed and counted", async () => {
  await check(sampleProtobuf(0), PROTOBUF);
  for (const path of [
    "/v1/trajectories?limit=1000",
    "/v1/stats/tools",
    "/v1/stats/overview",
    "/api/services",
    "/metrics",
  ])
    await expectReadable(path);
  expect(faults).toEqual([]);
});
