import { SPANWHEEL } from "../model/attributes.ts";
import { byStart, type Span } from "../otlp/span.ts";

function supersedes(a: Span, b: Span): boolean {
  const order =
    Number(b.attributes.has(SPANWHEEL.contentWithheld)) - Number(a.attributes.has(SPANWHEEL.contentWithheld)) ||
    Number(a.attributes.has(SPANWHEEL.outcome)) - Number(b.attributes.has(SPANWHEEL.outcome)) ||
    Number(a.endNs - b.endNs) ||
    a.attributes.size - b.attributes.size ||
    Buffer.compare(a.bytes, b.bytes) ||
    Buffer.compare(a.resource.bytes, b.resource.bytes) ||
    Buffer.compare(a.scope.bytes, b.scope.bytes);
  return order > 0;
}

/**
 * One copy of each span of a trace, in start order. Where copies differ, arrival order never decides:
 * one whose content was withheld loses, then one that states an outcome wins, then the one that ends later, then the fuller.
 */
export function distinctSpans(spans: Span[]): Span[] {
  const byId = new Map<string, Span>();
  for (const span of spans) {
    const held = byId.get(span.spanId);
    if (!held || supersedes(span, held)) byId.set(span.spanId, span);
  }
  return [...byId.values()].sort(byStart);
}
