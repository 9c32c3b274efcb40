// Two bytes can stand for a whole decoded object, so a large body's objects are counted before any is made.

import protobuf from "protobufjs";
import { Refusal } from "../lib/errors.ts";
import { MAX_FIELDS_PER_REQUEST, MAX_OBJECTS_PER_REQUEST, MAX_SPANS_PER_REQUEST, tooMany } from "./limits.ts";
import { RequestType, ResourceType, ScopeType } from "./schema.ts";
import type { Signal } from "./signals.ts";

/** A smaller body cannot take much memory, whatever it holds. */
const HARMLESS_BYTES = 1024 * 1024;
const LENGTH_DELIMITED = 2;
/** The schema declares these as bytes. */
const DECODED_APART: Record<string, protobuf.Type> = { resource: ResourceType, scope: ScopeType };

function nestedType({ fieldsById }: protobuf.Type, tag: number, item: protobuf.Type): protobuf.Type | undefined {
  const field = (tag & 7) === LENGTH_DELIMITED ? fieldsById[tag >>> 3] : undefined;
  if (field?.resolvedType instanceof protobuf.Type) return field.resolvedType;
  if (field?.type !== "bytes") return undefined;
  return field.name === "spans" ? item : DECODED_APART[field.name];
}

export function refuseCrowdedProtobuf(body: Buffer, signal: Signal): void {
  if (body.length <= HARMLESS_BYTES) return;
  const reader = new protobuf.BufferReader(body);
  let [objects, spans] = [0, 0];
  function count(type: protobuf.Type, end: number, depth: number): void {
    if (++objects > MAX_OBJECTS_PER_REQUEST) throw tooMany("objects", MAX_OBJECTS_PER_REQUEST);
    if (type === signal.type && ++spans > MAX_SPANS_PER_REQUEST)
      throw tooMany(`${signal.noun}s`, MAX_SPANS_PER_REQUEST);
    try {
      while (reader.pos < end && depth <= protobuf.util.recursionLimit) {
        const tag = reader.uint32();
        const nested = nestedType(type, tag, signal.type);
        if (nested) count(nested, Math.min(reader.uint32() + reader.pos, end), depth + 1);
        else reader.skipType(tag & 7);
      }
    } catch (error) {
      // The decoder stops at the same damage, and says what it is.
      if (error instanceof Refusal) throw error;
    }
    reader.pos = end;
  }
  count(RequestType, body.length, 0);
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_OBJECT] = Buffer.from('"\\,[{');

export function refuseCrowdedJson(body: Uint8Array): void {
  if (body.length <= HARMLESS_BYTES) return;
  let [objects, fields, isInText] = [0, 0, false];
  for (let index = 0; index < body.length; index++) {
    const byte = body[index];
    if (byte === QUOTE) isInText = !isInText;
    else if (isInText) index += Number(byte === BACKSLASH);
    else if (byte === COMMA) fields++;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) objects++;
  }
  if (objects > MAX_OBJECTS_PER_REQUEST) throw tooMany("objects", MAX_OBJECTS_PER_REQUEST);
  if (fields + objects > MAX_FIELDS_PER_REQUEST) throw tooMany("fields", MAX_FIELDS_PER_REQUEST);
}
