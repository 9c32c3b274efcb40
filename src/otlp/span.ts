export type AttributeValue = string | number | boolean | null | AttributeValue[] | { [key: string]: AttributeValue };
export interface Attributes extends ReadonlyMap<string, AttributeValue> {
  /** Part of a text that is stored in pieces. Slicing the text itself would first copy all of it. */
  slice?(key: string, start: number, end: number): string | undefined;
}

export interface SpanEvent {
  name: string;
  timeNs: bigint;
  attributes: Attributes;
}

/** A resource or scope as it was sent, shared by the spans that came under it. */
export interface Wrapping {
  bytes: Uint8Array;
  schemaUrl: string;
}

export interface Resource extends Wrapping {
  attributes: Attributes;
}

export interface Scope extends Wrapping {
  name: string;
  version: string;
}

export interface Span {
  /** Ids are lower-case hex. */
  traceId: string;
  spanId: string;
  parentSpanId: string | null;
  name: string;
  kind: number;
  startNs: bigint;
  endNs: bigint;
  status: "unset" | "ok" | "error";
  statusMessage: string;
  attributes: Attributes;
  events: SpanEvent[];
  /** Whether the emitter's limits cost the span attributes or events. */
  hasDropped: boolean;
  resource: Resource;
  scope: Scope;
  /** The span's own protobuf bytes, which are what is stored. */
  bytes: Uint8Array;
}

export const millisecondsOf = (nanoseconds: bigint): number => Number(nanoseconds / 1_000_000n);

export const millisecondsBetween = (startNs: bigint, endNs: bigint): number =>
  endNs > startNs ? Number(endNs - startNs) / 1e6 : 0;

/** Start order, with ties broken so that the order never depends on arrival. */
export function byStart(a: Span, b: Span): number {
  if (a.startNs !== b.startNs) return a.startNs < b.startNs ? -1 : 1;
  if (a.endNs !== b.endNs) return a.endNs < b.endNs ? -1 : 1;
  return a.spanId < b.spanId ? -1 : Number(a.spanId > b.spanId);
}
