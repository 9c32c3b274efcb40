import { asObject, parseEmbedded } from "../lib/json.ts";
import { storable } from "../lib/text.ts";
import { isOwnAttribute } from "../model/own-attributes.ts";
import type { Span } from "../otlp/span.ts";
import { isRecord } from "./log-records.ts";

const MAX_VALUE_LENGTH = 256;
/** Of a turn's keys and values together. They are stored in its row and in no index, so variety costs nothing. */
const MAX_TOTAL_LENGTH = 4096;

function* entriesOf(top: Span): Generator<[string, unknown]> {
  const { attributes, resource } = top;
  // The attributes of a log record are its content.
  for (const held of isRecord(top) ? [resource.attributes] : [attributes, resource.attributes])
    for (const key of held.keys()) if (isOwnAttribute(key)) yield [key, held.get(key)];
  // OpenInference puts all of the application's values into this one.
  for (const [key, value] of Object.entries(asObject(parseEmbedded(attributes.get("metadata"))) ?? {}))
    yield [`metadata.${key}`, value];
}

/** The short plain values of a turn's top span and its resource, as text. The shortest are kept if not all fit. */
export function ownAttributes(top: Span): Record<string, string> {
  const found = new Map<string, string>();
  for (const [key, value] of entriesOf(top)) {
    const text = typeof value === "object" ? "" : String(value);
    if (text && text.length <= MAX_VALUE_LENGTH && key !== "metadata" && !found.has(key)) found.set(key, text);
  }
  const lengthOf = ([key, text]: [string, string]): number => key.length + text.length;
  let room = MAX_TOTAL_LENGTH;
  const kept = [...found]
    .sort((a, b) => lengthOf(a) - lengthOf(b))
    .filter((entry) => {
      room -= lengthOf(entry);
      return room >= 0;
    });
  return Object.fromEntries(kept.map(([key, text]) => [storable(key), storable(text)]));
}
