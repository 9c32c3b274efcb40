import type protobuf from "protobufjs";
import { Refusal } from "../lib/errors.ts";
import { asText, type JsonObject } from "../lib/json.ts";
import { messageOf } from "../lib/text.ts";
import { refuseCrowdedJson } from "./decode-limits.ts";
import { isEmptyExport } from "./empty-export.ts";
import { jsonFromMessage, listOf, member, messageFromJson, objectOf } from "./json-fields.ts";
import { MAX_SPANS_PER_REQUEST, tooMany } from "./limits.ts";
import { otherFormatOf } from "./other-formats.ts";
import { type DecodedRequest, decodeProtobuf } from "./protobuf.ts";
import { encode, RequestType, ResourceType, ScopeType, SpanType, type WireRequest } from "./schema.ts";
import { type Signal, TRACES } from "./signals.ts";
import type { Span, Wrapping } from "./span.ts";

const BARE_64_BIT = /("(?:\w*(?:imeUnixNano|ime_unix_nano)|intValue|int_value)"\s*:\s*)(-?\d{16,20})(?=\s*[,}])/g;

/** JSON.parse would round a bare nanosecond time, so it is quoted first. Inside a string its key's quotes are escaped. */
const parseExactly = (text: string): unknown => JSON.parse(text.replace(BARE_64_BIT, '$1"$2"'));

const bytesOf = (type: protobuf.Type, json: unknown): Buffer => encode(type, messageFromJson(type, json ?? {}));
const groupsOf = (parent: JsonObject, name: string): JsonObject[] =>
  listOf(member(parent, name), name).map((group) => objectOf(group, `each of ${name}`));
const schemaUrlOf = (group: JsonObject): string => asText(member(group, "schemaUrl"))?.toWellFormed() ?? "";

function envelopeFromJson(json: unknown, rejected: string[], { noun, type, lists }: Signal): WireRequest {
  const [resources, scopes, items] = lists;
  let seen = 0;
  const spanBytes = (span: unknown): Buffer[] => {
    if (++seen > MAX_SPANS_PER_REQUEST) throw tooMany(`${noun}s`, MAX_SPANS_PER_REQUEST);
    try {
      return [bytesOf(type, span)];
    } catch (error) {
      rejected.push(messageOf(error));
      return [];
    }
  };
  const resourceSpans = groupsOf(objectOf(json, "the request"), resources).map((resourceGroup) => ({
    resource: bytesOf(ResourceType, resourceGroup.resource),
    schemaUrl: schemaUrlOf(resourceGroup),
    scopeSpans: groupsOf(resourceGroup, scopes).map((scopeGroup) => ({
      scope: bytesOf(ScopeType, scopeGroup.scope),
      schemaUrl: schemaUrlOf(scopeGroup),
      spans: listOf(member(scopeGroup, items), items).flatMap(spanBytes),
    })),
  }));
  return { resourceSpans };
}

/** JSON is turned into protobuf first, so that both encodings are checked and stored by the same code. */
export function protobufFromJson(body: Uint8Array, rejected: string[], signal = TRACES): Buffer {
  refuseCrowdedJson(body);
  try {
    const json = body.length === 0 ? {} : parseExactly(new TextDecoder().decode(body));
    const envelope = envelopeFromJson(json, rejected, signal);
    const hasSpans = envelope.resourceSpans.some(({ scopeSpans }) => scopeSpans.some(({ spans }) => spans.length > 0));
    if (!hasSpans && rejected.length === 0 && !isEmptyExport(json as JsonObject, signal.lists))
      throw new Error(`it has no ${signal.noun}s under ${signal.lists.join("[].")}`);
    return encode(RequestType, envelope);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "invalid",
      (signal === TRACES && otherFormatOf(body)) ||
        `the body is not an OTLP ${signal.name} request in JSON: ${messageOf(error)}`,
    );
  }
}

export function decodeJson(body: Uint8Array): DecodedRequest {
  const rejected: string[] = [];
  return decodeProtobuf(protobufFromJson(body, rejected), rejected);
}

const jsonOf = (type: protobuf.Type, bytes: Uint8Array): JsonObject =>
  bytes.length === 0 ? {} : jsonFromMessage(type, type.decode(bytes));

/** The fields of a resource or a scope, and the start of the list below it. */
function opening(name: string, type: protobuf.Type, { bytes, schemaUrl }: Wrapping, list: string): string {
  return JSON.stringify({ [name]: jsonOf(type, bytes), schemaUrl: schemaUrl || undefined, [list]: [] }).slice(0, -2);
}

/** OTLP/JSON a span at a time, since a trace with every repeat may not fit in memory. */
export function* jsonParts(spans: Span[]): Generator<string> {
  const comma = (index: number): string => (index > 0 ? "," : "");
  yield '{"resourceSpans":[';
  for (const [first, [resource, ofResource]] of [...Map.groupBy(spans, (span) => span.resource)].entries()) {
    yield comma(first) + opening("resource", ResourceType, resource, "scopeSpans");
    for (const [second, [scope, ofScope]] of [...Map.groupBy(ofResource, (span) => span.scope)].entries()) {
      yield comma(second) + opening("scope", ScopeType, scope, "spans");
      for (const [third, { bytes }] of ofScope.entries()) yield comma(third) + JSON.stringify(jsonOf(SpanType, bytes));
      yield "]}";
    }
    yield "]}";
  }
  yield "]}";
}
