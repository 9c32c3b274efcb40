import type { Span } from "../otlp/span.ts";
import type { Node } from "./steps.ts";

/** JavaScript SDKs round a span's start down to the millisecond, so a nested span can seem to outlast its wrapper. */
const CLOCK_SLACK_NS = 2_000_000n;
/** Bounds the work for a trace with thousands of spans open at once. */
const MAX_OPEN = 64;

export const endsWithin = (inner: Span, outer: Span): boolean => inner.endNs <= outer.endNs + CLOCK_SLACK_NS;

/** Each of `nodes`, which are in start order, with the latest of the earlier ones that had not ended when it began. */
export function* withOpenSpans<N extends Node>(nodes: N[]): Generator<[N, N[]]> {
  let open: N[] = [];
  for (const node of nodes) {
    open = open.filter(({ span }) => span.endNs > node.span.startNs).slice(-MAX_OPEN);
    yield [node, open];
    open.push(node);
  }
}
