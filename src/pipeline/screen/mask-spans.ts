// Which masks reach which part of a span.

import { CONVERSATION_KEYS, USER_KEYS } from "../../analysis/identity.ts";
import { memoize } from "../../lib/memoize.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import type { Treatment } from "../../model/content-policy.ts";
import { hasOptionalMasks, maskOf, secretMask } from "../../model/masks.ts";
import { MASK } from "../../model/secret-forms.ts";
import { flagIn, type Mask, mayHoldSecret } from "../../model/secrets.ts";
import { valueFrom } from "../../otlp/attributes.ts";
import type { WireAttribute, WireValue } from "../../otlp/schema.ts";
import { isLabel } from "./labels.ts";
import { anyOf, type Edit } from "./rewrite.ts";

/** Once masked, these would merge one user or conversation with another, and erasure could not find them. */
const IDENTITIES = new Set([...USER_KEYS, ...CONVERSATION_KEYS, SPANWHEEL.runId, SPANWHEEL.taskId]);
/** It pairs a call with its result. */
const CALL_ID = /call[._]?id$/i;
/** Anything can be put under these, so only their best known members are taken for labels here. */
const OPEN_FAMILY = /^(?!service\.(?:name|version)$|deployment\.environment)(?:service|deployment|host|cloud|faas)\./;
const SHORTEST_SECRET_NUMBER = 6;
const [REMEMBERED, LONGEST_REMEMBERED] = [1000, 100_000];

const latin1 = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");

function maskText<Key extends string>(
  holder: Record<Key, string>,
  key: Key,
  mask: Mask,
  name?: string | null,
): boolean {
  const text = holder[key];
  const masked = mask(text, name);
  if (masked !== text) holder[key] = masked;
  return masked !== text;
}

/** Numbers and bytes become text if there is something to mask in them. */
function maskOther(value: WireValue, mask: Mask, name: string): boolean {
  const isBytes = Object.hasOwn(value, "bytesValue");
  const text = isBytes ? value.bytesValue.toString() : String(valueFrom(value));
  const masked = text.length < SHORTEST_SECRET_NUMBER ? text : mask(text, name);
  if (masked === text) return false;
  for (const type of Object.keys(value)) Reflect.deleteProperty(value, type);
  value.stringValue = masked.includes("\uFFFD") ? MASK : masked;
  return true;
}

const maskField = (field: WireAttribute, mask: Mask): boolean =>
  [maskValue(field.value, mask, field.key), maskText(field, "key", mask, null)].includes(true);

function maskValue(value: WireValue | null, mask: Mask, name: string): boolean {
  if (!value) return false;
  if (Object.hasOwn(value, "stringValue")) return maskText(value, "stringValue", mask, name);
  if (value.kvlistValue) return anyOf(value.kvlistValue.values, (field) => maskField(field, mask));
  if (!value.arrayValue) return maskOther(value, mask, name);
  const items = value.arrayValue.values;
  return anyOf([...items.entries()], ([at, item]) => maskValue(item, mask, flagIn(items[at - 1]?.stringValue) ?? name));
}

/** Keys, names and system prompts repeat from span to span. */
function rememberingMask(mask: Mask): Mask {
  const byEnding = memoize((name) => memoize((text) => mask(text, name), REMEMBERED), REMEMBERED);
  const ofName = memoize((text) => mask(text, null), REMEMBERED);
  return (text, name = "") => {
    // A whole history does not come again, and a thousand of them would fill the memory.
    if (text.length > LONGEST_REMEMBERED) return mask(text, name);
    if (name === null) return ofName(text);
    // A message of a flattened history has another index in each span.
    return byEnding(name.includes(".message.") ? name.slice(name.lastIndexOf(".message.")) : name)(text);
  };
}

export function masking(treatment: Treatment): Edit {
  const secrets = rememberingMask(secretMask(treatment));
  const all = rememberingMask(maskOf(treatment));
  const maskUnder = memoize((key): Mask => {
    if (IDENTITIES.has(key)) return (id) => id;
    return CALL_ID.test(key) || (isLabel(key) && !OPEN_FAMILY.test(key)) ? secrets : all;
  }, REMEMBERED);
  const maskAttribute = (attribute: WireAttribute): boolean =>
    [maskValue(attribute.value, maskUnder(attribute.key), attribute.key), maskText(attribute, "key", secrets)].includes(
      true,
    );

  return {
    mayChange: ({ bytes }) => hasOptionalMasks(treatment) || mayHoldSecret(latin1(bytes)),
    attributes: ({ attributes }) => anyOf(attributes, maskAttribute),
    texts: (span) =>
      [
        anyOf<{ name: string }>([span, ...span.events], (named) => maskText(named, "name", all)),
        anyOf<{ traceState: string }>([span, ...span.links], (linked) => maskText(linked, "traceState", all)),
        span.status !== null && maskText(span.status, "message", all),
      ].includes(true),
    label: secrets,
  };
}
