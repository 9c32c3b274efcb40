import { isObject } from "../../lib/json.ts";
import { truncate } from "../../lib/text.ts";
import { withoutLearnedContext } from "../learned-context.ts";
import { maskSecrets } from "../secrets.ts";

const MAX_NODES = 20_000;
const MAX_DEPTH = 40;
/** Text is masked this far past the cut, so that a secret lying across it is still recognised. */
const MASKING_MARGIN = 4096;
const SHORTEST_TEXT = 64;
const LEFT_OUT = "[left out]";

/** A value as it was at one moment, safe to serialise later whatever the host does to the original. */
export interface Snapshot {
  value: unknown;
  cut: boolean;
}

/** Copies structure and shares strings, so it is cheap enough for a hook however long the text is. */
export function snapshot(original: unknown): Snapshot {
  const ancestors = new Set<object>();
  let [nodes, cut] = [0, false];
  const leaveOut = (): string => {
    cut = true;
    return LEFT_OUT;
  };

  function copy(value: unknown): unknown {
    nodes++;
    if (typeof value === "bigint") return value.toString();
    if (typeof value === "function" || typeof value === "symbol") return undefined;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Date) return value.toJSON();
    if (value instanceof Error) return { name: value.name, message: value.message };
    if (ArrayBuffer.isView(value) || ancestors.has(value) || ancestors.size >= MAX_DEPTH) return leaveOut();
    ancestors.add(value);
    const entries: [string | number, unknown][] = [];
    const isMedia = "mimeType" in value;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      if (nodes >= MAX_NODES) {
        leaveOut();
        break;
      }
      entries.push([key, isMedia && key === "data" ? leaveOut() : copy(Reflect.get(value, key))]);
    }
    ancestors.delete(value);
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  try {
    return { value: copy(original), cut };
  } catch {
    // A getter threw. The call's outcome is still worth recording.
    return { value: LEFT_OUT, cut: true };
  }
}

/** Learned context can hold one user's memories, so it is never recorded. */
export const captureText = (text: string, limit: number): string =>
  truncate(maskSecrets(truncate(withoutLearnedContext(text), limit + MASKING_MARGIN)), limit).toWellFormed();

/** Shortens every text and list alike, which keeps short fields such as an exit code beside a long output. */
function shrink(value: unknown, longest: number): unknown {
  if (typeof value === "string") return truncate(value, Math.max(longest, SHORTEST_TEXT));
  if (Array.isArray(value)) return value.slice(0, longest).map((item) => shrink(item, longest));
  if (!isObject(value)) return value;
  const fields = Object.entries(value).slice(0, Math.max(longest, 16));
  return Object.fromEntries(fields.map(([name, field]) => [name, shrink(field, longest)]));
}

/** Valid JSON of at most `limit` characters, with secrets masked. */
export function captureJson({ value, cut }: Snapshot, limit: number): { json: string; cut: boolean } {
  let shortened = false;
  const whole = JSON.stringify(value ?? null, (_name, field: unknown) => {
    if (typeof field !== "string") return field;
    shortened ||= field.length > limit && withoutLearnedContext(field).length > limit;
    return captureText(field, limit);
  });
  const json = maskSecrets(whole);
  if (json.length <= limit) return { json, cut: cut || shortened };

  const masked: unknown = JSON.parse(json);
  let [fits, tooLong, best] = [0, limit, JSON.stringify(LEFT_OUT)];
  while (tooLong - fits > 1 + fits / 32) {
    const longest = Math.ceil((fits + tooLong) / 2);
    const attempt = JSON.stringify(shrink(masked, longest));
    if (attempt.length <= limit) [fits, best] = [longest, attempt];
    else tooLong = longest;
  }
  return { json: best, cut: true };
}
