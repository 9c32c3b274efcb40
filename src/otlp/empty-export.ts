import { asArray, asObject, type JsonObject } from "../lib/json.ts";

const isFilled = (value: unknown): boolean => Object.keys(asObject(value) ?? asArray(value)).length > 0;
const spelt = (key: string): string => key.replaceAll("_", "").toLowerCase();

/** For each level of a request, the keys that describe it. */
const OWN_KEYS = [/^$/, /^(resource|schemaUrl|schema_url)$/, /^(scope|schemaUrl|schema_url)$/];

/** Whether a request without items was meant as one. Unknown fields are allowed, but not in place of the `lists`. */
export function isEmptyExport(group: JsonObject, lists: string[], depth = 0): boolean {
  const [own, list] = [OWN_KEYS[depth], lists[depth]];
  if (!own || !list) return true;
  const keys = Object.keys(group);
  const next = keys.find((key) => spelt(key) === spelt(list));
  if (next === undefined) return keys.every((key) => own.test(key) || (depth > 0 && !isFilled(group[key])));
  return asArray(group[next]).every((below) => isEmptyExport(asObject(below) ?? {}, lists, depth + 1));
}
