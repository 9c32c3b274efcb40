import { Refusal } from "../lib/errors.ts";
import { messageOf } from "../lib/text.ts";
import { attributesFrom, eventFrom, unsignedOf } from "./attributes.ts";
import { refuseCrowdedProtobuf } from "./decode-limits.ts";
import { MAX_SPANS_PER_REQUEST, TOO_DEEP, tooMany } from "./limits.ts";
import { RequestReader } from "./reader.ts";
import {
  encode,
  RequestType,
  ResourceType,
  ScopeType,
  SpanFrameType,
  SpanHeadType,
  type WireAttribute,
  type WireRequest,
  type WireResourceGroup,
  type WireScopeGroup,
  type WireSpan,
} from "./schema.ts";
import { TRACES } from "./signals.ts";
import type { Resource, Scope, Span } from "./span.ts";
import { type BareSpan, withAttributes, withLazyAttributes } from "./span-attributes.ts";

export interface DecodedRequest {
  spans: Span[];
  /** One reason for each span that could not be read. */
  rejected: string[];
}

/** A request whose traces are decoded one at a time, as they are asked for, since decoded spans take much more room. */
export interface RequestByTrace {
  traces: Iterable<Span[]>;
  /** Complete once `traces` has been run through. */
  rejected: string[];
}

export interface PackedSpan {
  bytes: Uint8Array;
  resource: Resource;
  scope: Scope;
}

const STATUSES = ["unset", "ok", "error"] as const;
const isZero = (id: Uint8Array): boolean => !id[0] && id.every((byte) => byte === 0);
export const reasonOf = (error: unknown): string =>
  messageOf(error) === "max depth exceeded" ? TOO_DEEP : messageOf(error);

function idFrom(id: Buffer, length: number, name: string): string {
  if (id.length !== length) throw new Error(`${name} must be ${length} bytes, not ${id.length}`);
  if (isZero(id)) throw new Error(`${name} must not be all zeros`);
  return id.toString("hex");
}

function readSpan(reader: RequestReader, { bytes, resource, scope }: PackedSpan): BareSpan {
  const wire = reader.read<Omit<WireSpan, "attributes">>(SpanFrameType, bytes);
  return {
    traceId: idFrom(wire.traceId, 16, "the trace id"),
    spanId: idFrom(wire.spanId, 8, "the span id"),
    parentSpanId: isZero(wire.parentSpanId) ? null : idFrom(wire.parentSpanId, 8, "the parent span id"),
    name: wire.name,
    kind: wire.kind,
    startNs: unsignedOf(wire.startTimeUnixNano),
    endNs: unsignedOf(wire.endTimeUnixNano),
    status: STATUSES[wire.status?.code ?? 0] ?? "unset",
    statusMessage: wire.status?.message ?? "",
    events: wire.events.map(eventFrom),
    hasDropped: wire.droppedAttributesCount > 0 || wire.droppedEventsCount > 0,
    resource,
    scope,
    bytes,
  };
}

function readResource(reader: RequestReader, { resource: bytes, schemaUrl }: WireResourceGroup): Resource {
  const { attributes } = reader.read<{ attributes: WireAttribute[] }>(ResourceType, bytes);
  return { bytes, schemaUrl, attributes: attributesFrom(attributes) };
}

function readScope(reader: RequestReader, { scope: bytes, schemaUrl }: WireScopeGroup): Scope {
  const { name, version } = reader.read<{ name: string; version: string }>(ScopeType, bytes);
  return { bytes, schemaUrl, name, version };
}

export function readEnvelope(reader: RequestReader, bytes: Uint8Array, signal = TRACES): PackedSpan[] {
  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const packed: PackedSpan[] = [];
  try {
    refuseCrowdedProtobuf(body, signal);
    for (const resourceGroup of reader.read<WireRequest>(RequestType, body).resourceSpans) {
      const resource = readResource(reader, resourceGroup);
      for (const scopeGroup of resourceGroup.scopeSpans) {
        const scope = readScope(reader, scopeGroup);
        if (packed.length + scopeGroup.spans.length > MAX_SPANS_PER_REQUEST)
          throw tooMany(`${signal.noun}s`, MAX_SPANS_PER_REQUEST);
        for (const bytes of scopeGroup.spans) packed.push({ bytes, resource, scope });
      }
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal("invalid", `the body is not an OTLP ${signal.name} request in protobuf: ${reasonOf(error)}`);
  }
  return packed;
}

function readSpans(
  reader: RequestReader,
  packed: PackedSpan[],
  rejected: string[],
  complete: typeof withAttributes,
): Span[] {
  const spans: Span[] = [];
  for (const span of packed) {
    try {
      spans.push(complete(reader, readSpan(reader, span)));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      rejected.push(reasonOf(error));
    }
  }
  return spans;
}

export function decodeProtobuf(body: Uint8Array, rejected: string[] = []): DecodedRequest {
  const reader = new RequestReader();
  return { spans: readSpans(reader, readEnvelope(reader, body), rejected, withAttributes), rejected };
}

/** Undefined for a damaged span, whose fault is told when it is read in full. */
function traceIdOf(reader: RequestReader, { bytes }: PackedSpan): string | undefined {
  try {
    return reader.read<Pick<WireSpan, "traceId">>(SpanHeadType, bytes).traceId.toString("hex");
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return undefined;
  }
}

export function decodeByTrace(body: Uint8Array, rejected: string[] = []): RequestByTrace {
  const [reader, headReader] = [new RequestReader(), new RequestReader()];
  const groups = Map.groupBy(readEnvelope(reader, body), (span) => traceIdOf(headReader, span));
  const traces = groups.values().map((packed) => readSpans(reader, packed, rejected, withLazyAttributes));
  return { traces: traces.filter((spans) => spans.length > 0), rejected };
}

/** The envelope around spans, with each under the resource and scope that it came with. */
function envelopeOf(spans: PackedSpan[]): WireRequest {
  const resourceSpans = [...Map.groupBy(spans, (span) => span.resource)].map(([resource, ofResource]) => ({
    resource: resource.bytes,
    schemaUrl: resource.schemaUrl,
    scopeSpans: [...Map.groupBy(ofResource, (span) => span.scope)].map(([scope, ofScope]) => ({
      scope: scope.bytes,
      schemaUrl: scope.schemaUrl,
      spans: ofScope.map((span) => span.bytes),
    })),
  }));
  return { resourceSpans };
}

export const encodeProtobuf = (spans: PackedSpan[]): Buffer => encode(RequestType, envelopeOf(spans));
