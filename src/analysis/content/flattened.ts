import type { JsonObject } from "../../lib/json.ts";
import type { Attributes } from "../../otlp/span.ts";

type Fields = Iterable<[string, unknown]>;

/** The items of a list that was flattened into keys `<prefix>.<index>.<field>`, each with its fields still flat. */
export function flattenedList(source: Attributes | JsonObject, prefix: string): JsonObject[] {
  const items = new Map<number, [string, unknown][]>();
  const fields: Fields = source instanceof Map ? source : Object.entries(source);
  for (const [key, value] of fields) {
    const [, index, field] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (field === undefined) continue;
    const item = items.get(Number(index)) ?? [];
    item.push([field, value]);
    items.set(Number(index), item);
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => Object.fromEntries(item));
}
