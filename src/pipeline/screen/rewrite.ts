// Edits spans in their wire form, which keeps the type of every value that stays.

import type protobuf from "protobufjs";
import { attributesFrom, eventFrom } from "../../otlp/attributes.ts";
import { encode, ResourceType, ScopeType, SpanType, type WireAttribute, type WireSpan } from "../../otlp/schema.ts";
import type { Resource, Scope, Span } from "../../otlp/span.ts";
import type { Findings } from "./drop-content.ts";
import { isLabel } from "./labels.ts";

export interface Holder {
  attributes: WireAttribute[];
}
type WholeSpan = WireSpan & { traceState: string; links: (Holder & { traceState: string })[] };

/** Changes a message in place, and says whether it did. */
export interface Edit {
  /** False spares decoding the span again. */
  mayChange(span: Span): boolean;
  attributes(holder: Holder): boolean;
  texts(span: WholeSpan): boolean;
  /** What becomes of a text that names something, and so is never dropped. */
  label(text: string): string;
}

/** A log bridge puts a whole message in an event's name. */
const EVENT_KIND = /^[a-z][\w.]{0,127}$/;

export const DROP: Edit = {
  mayChange: () => true,
  attributes(holder) {
    holder.attributes = holder.attributes.filter(({ key }) => isLabel(key));
    return true;
  },
  texts(span) {
    if (span.status) span.status.message = "";
    span.events = span.events.filter(({ name }) => EVENT_KIND.test(name));
    for (const linked of [span, ...span.links]) linked.traceState = "";
    return true;
  },
  label: (text) => text,
};

export const anyOf = <Item>(items: Item[], change: (item: Item) => boolean): boolean => items.filter(change).length > 0;

const decode = <T>(type: protobuf.Type, bytes: Uint8Array): T => type.decode(bytes) as T;

const labelAfter = (edits: Edit[], text: string): string => edits.reduce((label, edit) => edit.label(label), text);

function rewriteWrapping<T extends Resource | Scope>(type: protobuf.Type, wrapping: T, edits: Edit[]): T {
  const wire = decode<Holder>(type, wrapping.bytes);
  const labels = Object.entries(wrapping).flatMap(([key, text]) =>
    typeof text === "string" && labelAfter(edits, text) !== text ? [[key, labelAfter(edits, text)]] : [],
  );
  if (!anyOf(edits, (edit) => edit.attributes(wire)) && labels.length === 0) return wrapping;
  const changed = Object.fromEntries(labels);
  const attributes = "attributes" in wrapping && { attributes: attributesFrom(wire.attributes) };
  return { ...wrapping, ...changed, ...attributes, bytes: encode(type, { ...wire, ...changed }) };
}

const wireAttribute = ([key, value]: [string, string]): object => ({ key, value: { stringValue: value } });

/** `findings` become attributes of the span. */
export type Rewrite = (span: Span, findings?: Findings) => Span;

/** Makes the same edits to many spans, which go on sharing their resources and scopes. */
export function rewriter(edits: Edit[]): Rewrite {
  const wrappings = new Map<Resource | Scope, Resource | Scope>();
  function shared<T extends Resource | Scope>(type: protobuf.Type, wrapping: T): T {
    if (!wrappings.has(wrapping)) wrappings.set(wrapping, rewriteWrapping(type, wrapping, edits));
    return wrappings.get(wrapping) as T;
  }

  return (span, findings) => {
    const [resource, scope] = [shared(ResourceType, span.resource), shared(ScopeType, span.scope)];
    const wrapped = resource === span.resource && scope === span.scope ? span : { ...span, resource, scope };
    if (!findings && !edits.some((edit) => edit.mayChange(span))) return wrapped;
    const wire = decode<WholeSpan>(SpanType, span.bytes);
    const isChanged = anyOf(edits, (edit) =>
      [edit.texts(wire), anyOf<Holder>([wire, ...wire.events, ...wire.links], edit.attributes)].includes(true),
    );
    if (!findings && !isChanged) return wrapped;
    const added = Object.entries(findings ?? {}).map(([key, text]): [string, string] => [key, labelAfter(edits, text)]);
    const kept = wire.attributes.filter(({ key }) => !Object.hasOwn(findings ?? {}, key));
    return {
      ...wrapped,
      name: wire.name,
      statusMessage: wire.status?.message ?? "",
      attributes: new Map([...attributesFrom(kept), ...added]),
      events: wire.events.map(eventFrom),
      bytes: encode(SpanType, { ...wire, attributes: [...kept, ...added.map(wireAttribute)] }),
    };
  };
}
