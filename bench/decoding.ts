import protobuf from "protobufjs";
import { SpanType } from "../src/otlp/schema.ts";
import { secondsOf } from "./send.ts";
import { SPANS_PER_REQUEST } from "./workload.ts";

/** The service's own schema leaves spans as bytes, to read them one by one; this one decodes all in one call. */
const WHOLE_REQUEST = `syntax = "proto3"; package spanwheel.otlp;
  message WholeRequest { repeated WholeResourceGroup resource_spans = 1; }
  message WholeResourceGroup { Resource resource = 1; repeated WholeScopeGroup scope_spans = 2; }
  message WholeScopeGroup { Scope scope = 1; repeated Span spans = 2; }`;
const type = protobuf.parse(WHOLE_REQUEST, SpanType.root).root.lookupType("WholeRequest");

/** Spans a second that protobufjs decodes, with nothing else done: the better of two passes. */
export async function measureDecoding(requests: Buffer[]): Promise<number> {
  const pass = (): Promise<number> =>
    secondsOf(() => {
      for (const body of requests) type.decode(body);
    });
  return (requests.length * SPANS_PER_REQUEST) / Math.min(await pass(), await pass());
}
