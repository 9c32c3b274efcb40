import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  attributesFrom,
  decodeByTrace,
  decodeJson,
  decodeProtobuf,
  encode,
  encodeProtobuf,
  exportReply,
  MAX_FIELDS_PER_REQUEST,
  MAX_NESTING,
  MAX_SPANS_PER_REQUEST,
  messageType,
  RequestType,
} from "../../src/otlp/index.ts";
import { decoded, encodeJson, otlpJson, spansIn, trace } from "../support/spans.ts";

const fromJson = (json: unknown) => decodeJson(Buffer.from(typeof json === "string" ? json : JSON.stringify(json)));
const envelope = (spans: Buffer[]) => encode(RequestType, { resourceSpans: [{ scopeSpans: [{ spans }] }] });

function officialSpans() {
  const exporter = new InMemorySpanExporter();
  const provider = new TracerProvider({
    resource: resourceFromAttributes({ "service.name": "shop" }),
    spanProcessors: [new SimpleSpanProcessor({ exporter })],
    spanLimits: { attributeCountLimit: 6 },
  });
  const link = {
    context: { traceId: "ab".repeat(16), spanId: "cd".repeat(8), traceFlags: 1 },
    attributes: { why: "retry" },
  };
  const attributes = { text: "é😀", yes: true, count: -7, zero: 0, ratio: 0.5, list: ["a", "b"], overLimit: 1 };
  const span = provider
    .getTracer("library", "1.2.3")
    .startSpan("work", { kind: SpanKind.CLIENT, startTime: [1750000000, 123456789], attributes, links: [link] });
  span.addEvent("note", { at: 1 }, [1750000000, 223456789]).setStatus({ code: SpanStatusCode.ERROR, message: "boom" });
  span.end([1750000001, 1]);
  return exporter.getFinishedSpans();
}

describe("our field numbers, against the official serialisers", () => {
  const spans = officialSpans();
  const protobuf = ProtobufTraceSerializer.serializeRequest(spans)!;
  const json = JsonTraceSerializer.serializeRequest(spans)!;

  test.each([
    ["protobuf", () => decodeProtobuf(protobuf)],
    ["JSON", () => decodeJson(json)],
  ])("%s decodes to what was recorded", (_, decode) => {
    const [span] = decode().spans;
    expect(span).toMatchObject({
      traceId: spans[0].spanContext().traceId,
      spanId: spans[0].spanContext().spanId,
      parentSpanId: null,
      name: "work",
      kind: 3,
      startNs: 1750000000123456789n,
      endNs: 1750000001000000001n,
      status: "error",
      statusMessage: "boom",
      hasDropped: true,
      events: [{ name: "note", timeNs: 1750000000223456789n, attributes: new Map([["at", 1]]) }],
      scope: { name: "library", version: "1.2.3" },
      resource: { attributes: new Map([["service.name", "shop"]]) },
    });
    expect(Object.fromEntries(span.attributes)).toEqual({
      text: "é😀",
      yes: true,
      count: -7,
      zero: 0,
      ratio: 0.5,
      list: ["a", "b"],
    });
  });

  test("links and flags survive into OTLP/JSON", () => {
    const [official] = spansIn(JSON.parse(Buffer.from(json).toString()));
    const [ours] = spansIn(encodeJson(decodeProtobuf(encodeProtobuf(decodeProtobuf(protobuf).spans)).spans));
    const { traceId, spanId, flags, attributes } = official.links[0];
    expect(ours.links).toEqual([{ traceId, spanId, flags, attributes }]);
    expect(ours).toMatchObject({ flags: official.flags, droppedAttributesCount: 1, status: official.status });
  });

  test("the official client reads our partial success", () => {
    expect(ProtobufTraceSerializer.deserializeResponse(exportReply("protobuf", "why", 2))).toEqual({
      partialSuccess: { rejectedSpans: 2, errorMessage: "why" },
    });
  });
});

describe("JSON", () => {
  const { span, traceId } = trace();
  const withValue = (value: unknown) => ({ ...span(1, null, "s"), attributes: [{ key: "k", value }] });

  test.each([
    [{ intValue: "25" }, 25],
    [{ intValue: 25 }, 25],
    [{ intValue: "-9223372036854775808" }, "-9223372036854775808"],
    [{ doubleValue: "Infinity" }, Number.POSITIVE_INFINITY],
    [{ bytesValue: "AQI=" }, "AQI="],
    [{ stringValue: "" }, ""],
    [{ boolValue: false }, false],
    [{}, null],
    [{ kvlistValue: { values: [{ key: "__proto__", value: { intValue: 1 } }] } }, JSON.parse('{"__proto__":1}')],
  ])("reads the value %j", (value, expected) => {
    expect(decoded([withValue(value)])[0].attributes.get("k")).toEqual(expected);
  });

  test("an id is the same in either case and in exact base64, and other text is refused with a reason", () => {
    const ids = [traceId, traceId.toUpperCase(), Buffer.from(traceId, "hex").toString("base64"), "abc", "z".repeat(32)];
    const { spans, rejected } = fromJson(otlpJson(ids.map((id) => ({ ...span(1, null, "s"), traceId: id }))));
    expect(spans.map((read) => read.traceId)).toEqual([traceId, traceId, traceId]);
    expect(rejected).toEqual(Array(2).fill("traceId must be 32 hex digits"));
  });

  test.each([undefined, "", "0000000000000000"])("a parent id of %j makes a root", (parentSpanId) => {
    expect(decoded([{ ...span(1, null, "s"), parentSpanId }])[0].parentSpanId).toBeNull();
  });

  test.each(['"', ""])("nanoseconds keep every digit (quote: %j)", (quote) => {
    const timed = {
      ...span(1, null, "s", { note: '{"intValue": 12345678901234567890}' }),
      startTimeUnixNano: "A",
      endTimeUnixNano: "B",
    };
    const text = JSON.stringify(otlpJson([timed]))
      .replace('"A"', `${quote}1750000000123456789${quote}`)
      .replace('"B"', `${quote}1750000000123456790${quote}`);
    const [read] = fromJson(text).spans;
    expect([read.startNs, read.endNs]).toEqual([1750000000123456789n, 1750000000123456790n]);
    expect(read.attributes.get("note")).toBe('{"intValue": 12345678901234567890}');
  });

  test.each(["STATUS_CODE_ERROR", "2"])("unknown fields are ignored; snake_case and the code %j are read", (code) => {
    const spans = [{ trace_id: traceId, span_id: "ab".repeat(8), novel: 1, status: { code } }];
    expect(fromJson({ resource_spans: [{ scope_spans: [{ spans }] }], novel: [] }).spans).toMatchObject([
      { traceId, status: "error" },
    ]);
  });

  test.each(["[]", "null", "{", '{"resourceSpans": {}}', '{"resourceSpans": [1]}'])("%s is not a request", (text) => {
    expect(() => fromJson(text)).toThrow(expect.objectContaining({ kind: "invalid" }));
  });

  test("nesting is read up to the limit, and past it costs only that span", () => {
    const nested = (depth: number) =>
      JSON.stringify(withValue("V")).replace(
        '"V"',
        `${'{"kvlistValue":{"values":[{"key":"k","value":'.repeat(depth)}{"intValue":1}${"}]}}".repeat(depth)}`,
      );
    const spans = [MAX_NESTING, MAX_NESTING + 1, 50_000].map(nested).join();
    const read = fromJson(`{"resourceSpans":[{"scopeSpans":[{"spans":[${spans}]}]}]}`);
    expect(read.spans).toHaveLength(1);
    expect(read.rejected).toEqual(Array(2).fill(`a value nests more than ${MAX_NESTING} levels deep`));
  });
});

describe("protobuf", () => {
  const good = Buffer.from(decoded([trace().span(1, null, "cut?")])[0].bytes);

  test("text that is not UTF-8 is repaired", () => {
    const broken = Buffer.from(good);
    broken[broken.indexOf("cut?") + 3] = 0xf0;
    expect(decodeProtobuf(envelope([broken])).spans[0].name).toBe("cut\ufffd");
  });

  test("an undecodable span costs only itself", () => {
    const { spans, rejected } = decodeProtobuf(envelope([good.subarray(0, 10), good, Buffer.alloc(0)]));
    expect([spans.length, rejected.length]).toEqual([1, 2]);
  });

  test("a request of countless tiny spans or fields is refused as too large", () => {
    const tooLarge = expect.objectContaining({ kind: "too_large" });
    expect(() => decodeProtobuf(envelope(Array(MAX_SPANS_PER_REQUEST + 1).fill(Buffer.alloc(0))))).toThrow(tooLarge);
    const kindField = Buffer.from([0x30, 0x01]);
    expect(() => decodeProtobuf(envelope([Buffer.alloc(MAX_FIELDS_PER_REQUEST * 2, kindField)]))).toThrow(tooLarge);
    expect(() => fromJson(`[${"0,".repeat(MAX_FIELDS_PER_REQUEST)}0]`)).toThrow(tooLarge);
  });
});

test("traces come whole from a request that interleaves them, and a damaged span costs only itself", () => {
  const [a, b] = [trace(), trace()];
  const spans = decoded([a.span(1, null, "a1"), b.span(1, null, "b1"), a.span(2, 1, "a2"), b.span(2, 1, "b2")]);
  const packed = spans.map(({ bytes }) => Buffer.from(bytes));
  const { traces, rejected } = decodeByTrace(envelope(packed.toSpliced(2, 0, Buffer.from([0x0a, 0x10, 1]))));
  expect([...traces].map((trace) => trace.map(({ name }) => name))).toEqual([
    ["a1", "a2"],
    ["b1", "b2"],
  ]);
  expect(rejected).toHaveLength(1);
});

test("short strings that are alike, in any script, are never taken for each other", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "b", "é", "Ã", "©", "😀"), minLength: 1, maxLength: 6 });
  const { span } = trace();
  fc.assert(
    fc.property(fc.array(name, { minLength: 50, maxLength: 50 }), (names) => {
      expect(decoded(names.map((name, index) => span(index + 1, null, name))).map(({ name }) => name)).toEqual(names);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("attributes are read, or refused, as the plain decoder has it, however their bytes are damaged", async () => {
  const values = { text: "é".repeat(90), empty: "", count: 7, list: ["a", { b: true }], "": "no key" };
  const [{ bytes }] = decoded([trace().span(1, null, "s", values)]);
  const damage = fc.array(fc.tuple(fc.integer({ min: 48, max: bytes.length - 1 }), fc.nat(255)), { maxLength: 2 });
  const plainly = (span: Buffer) => {
    try {
      const { traceId, spanId, parentSpanId, attributes } = messageType("Span").decode(span);
      return [traceId, spanId, parentSpanId].map(({ length }) => length).join() === "16,8,0"
        ? [attributesFrom(attributes)]
        : [];
    } catch {
      return [];
    }
  };
  const agrees = fc.property(damage, (changes) => {
    const span = Buffer.from(bytes);
    for (const [at, byte] of changes) span[at] = byte;
    for (const spans of [decodeProtobuf(envelope([span])).spans, [...decodeByTrace(envelope([span])).traces].flat()])
      expect(spans.map(({ attributes }) => attributes)).toEqual(plainly(span));
  });
  await fc.assert(agrees, { seed: 16, numRuns: 3000 });
});
