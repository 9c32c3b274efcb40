// Exports wrap their records in lists and objects, which say nothing themselves.
import { asObject, isObject, type JsonObject } from "../../../../lib/json.ts";

const LISTS = /^(data|batches|resource_?spans|traces|conversations|rows|items)$/i;
/** The answers of Tempo's and Jaeger's APIs hold an OTLP request under these. */
export const WRAPPERS: readonly unknown[] = ["trace", "result"];
/** An object with one of these is a record, whatever lists it holds. */
const OWN_KEYS = ["id", "uuid", "type", "role", "messages"];

const isMessage = (value: unknown): boolean => isObject(value) && ("role" in value || "from" in value);

/** Whether `holder` is only an envelope around the list under `key`, judging by one item of it. */
export const listsRecords = (holder: JsonObject, key: string, item: unknown): boolean =>
  LISTS.test(key) && !isMessage(item) && !OWN_KEYS.some((own) => own in holder);

function listIn(holder: JsonObject = {}): unknown[] | undefined {
  for (const [key, list] of Object.entries(holder)) {
    if (Array.isArray(list) && listsRecords(holder, key, list[0])) return list;
  }
  return undefined;
}

/** A list of messages is one conversation. */
export function recordsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.some(isMessage) ? [{ messages: value }] : value.flatMap(recordsIn);
  if (!isObject(value)) return [value];
  const list = listIn(value) ?? listIn(asObject(value.trace ?? value.result));
  return list?.flatMap(recordsIn) ?? [value];
}
