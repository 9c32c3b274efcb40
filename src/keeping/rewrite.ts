// Edits spans in their wire form, which keeps the type of every value that stays.

import type protobuf from "protobufjs";
import { remembering } from "../domain/remembering.ts";
import { isSecretName, MASK, maskedField, maskSecrets, mayHoldSecret } from "../domain/secrets.ts";
import { attributesFrom, eventFrom, valueFrom } from "../otlp/attributes.ts";
import {
  encode,
  ResourceType,
  ScopeType,
  SpanType,
  type WireAttribute,
  type WireSpan,
  type WireValue,
} from "../otlp/schema.ts";
import type { Resource, Scope, Span } from "../otlp/span.ts";
import type { Findings } from "./distil.ts";
import { isLabel } from "./labels.ts";

interface Holder {
  attributes: WireAttribute[];
}
type WholeSpan = WireSpan & { links: Holder[] };

/** Changes a message in place, and says whether it did. */
export interface Edit {
  /** False spares decoding the span again. */
  mayChange(span: Span): boolean;
  attributes(holder: Holder): boolean;
  texts(span: WholeSpan): boolean;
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
    return true;
  },
};

const anyOf = <Item>(items: Item[], change: (item: Item) => boolean): boolean => items.filter(change).length > 0;

/** Remembers what it has seen, since keys, names and system prompts repeat from span to span. */
export function masking(): Edit {
  const maskedText = remembering(maskSecrets);
  // An id that looked like a key would, once masked, merge one user or conversation with another.
  const kindOf = remembering((key) => (isLabel(key) ? "label" : isSecretName(key) ? "secret" : "text"));

  function maskField<Key extends string>(holder: Record<Key, string>, key: Key, isSecret = false): boolean {
    const text = holder[key];
    holder[key] = isSecret && text !== "" ? MASK : mayHoldSecret(text) ? maskedText(text) : text;
    return holder[key] !== text;
  }

  function maskValue(value: WireValue | null, isSecret: boolean): boolean {
    if (!value) return false;
    if (Object.hasOwn(value, "stringValue")) return maskField(value, "stringValue", isSecret);
    if (value.arrayValue) return anyOf(value.arrayValue.values, (item) => maskValue(item, isSecret));
    if (value.kvlistValue) return anyOf(value.kvlistValue.values, maskAttribute);
    if (!isSecret || maskedField(valueFrom(value)) !== MASK) return false;
    for (const type of Object.keys(value)) Reflect.deleteProperty(value, type);
    value.stringValue = MASK;
    return true;
  }

  const maskAttribute = ({ key, value }: WireAttribute): boolean =>
    kindOf(key) !== "label" && maskValue(value, kindOf(key) === "secret");

  return {
    mayChange: ({ bytes }) =>
      mayHoldSecret(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1")),
    attributes: ({ attributes }) => anyOf(attributes, maskAttribute),
    texts(span) {
      const inNames = anyOf<{ name: string }>([span, ...span.events], (named) => maskField(named, "name"));
      return (span.status !== null && maskField(span.status, "message")) || inNames;
    },
  };
}

const decode = <T>(type: protobuf.Type, bytes: Uint8Array): T => type.decode(bytes) as T;

function rewriteWrapping<T extends Resource | Scope>(type: protobuf.Type, wrapping: T, edits: Edit[]): T {
  const wire = decode<Holder>(type, wrapping.bytes);
  if (!anyOf(edits, (edit) => edit.attributes(wire))) return wrapping;
  const attributes = "attributes" in wrapping && { attributes: attributesFrom(wire.attributes) };
  return { ...wrapping, ...attributes, bytes: encode(type, wire) };
}

const wireAttribute = ([key, value]: [string, string]): object => ({ key, value: { stringValue: value } });

/** Makes the same edits to many spans, which go on sharing their resources and scopes. */
export function rewriter(edits: Edit[]): (span: Span, findings?: Findings) => Span {
  const wrappings = new Map<Resource | Scope, Resource | Scope>();
  function shared<T extends Resource | Scope>(type: protobuf.Type, wrapping: T): T {
    if (!wrappings.has(wrapping)) wrappings.set(wrapping, rewriteWrapping(type, wrapping, edits));
    return wrappings.get(wrapping) as T;
  }

  return (span, findings = {}) => {
    const wrapped = { ...span, resource: shared(ResourceType, span.resource), scope: shared(ScopeType, span.scope) };
    if (!edits.some((edit) => edit.mayChange(span))) return wrapped;
    const wire = decode<WholeSpan>(SpanType, span.bytes);
    const isChanged = anyOf(edits, (edit) =>
      [edit.texts(wire), anyOf<Holder>([wire, ...wire.events, ...wire.links], edit.attributes)].includes(true),
    );
    if (!isChanged) return wrapped;
    const kept = wire.attributes.filter(({ key }) => !Object.hasOwn(findings, key));
    return {
      ...wrapped,
      name: wire.name,
      statusMessage: wire.status?.message ?? "",
      attributes: new Map([...attributesFrom(kept), ...Object.entries(findings)]),
      events: wire.events.map(eventFrom),
      bytes: encode(SpanType, { ...wire, attributes: [...kept, ...Object.entries(findings).map(wireAttribute)] }),
    };
  };
}
