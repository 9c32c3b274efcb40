import { SPANWHEEL } from "../../../model/attributes.ts";
import { encode, ResourceType } from "../../../otlp/schema.ts";
import type { Resource, Span } from "../../../otlp/span.ts";

function withAgent(resource: Resource, agent: string): Resource {
  if (resource.attributes.has(SPANWHEEL.agent)) return resource;
  const added = encode(ResourceType, { attributes: [{ key: SPANWHEEL.agent, value: { stringValue: agent } }] });
  const attributes = new Map(resource.attributes).set(SPANWHEEL.agent, agent);
  return { ...resource, attributes, bytes: Buffer.concat([resource.bytes, added]) };
}

/** Gives the spans to `agent`, unless they name their own. */
export function nameAgent(spans: Span[], agent: string): void {
  for (const [resource, ofResource] of Map.groupBy(spans, (span) => span.resource)) {
    const named = withAgent(resource, agent);
    for (const span of ofResource) span.resource = named;
  }
}
