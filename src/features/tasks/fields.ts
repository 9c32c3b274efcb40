// One task as people write it, in any of the file formats.
import { z } from "zod";
import { describeIssues, problemsOf, Refusal } from "../../lib/errors.ts";
import { asObject, type JsonObject, parseEmbedded } from "../../lib/json.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { MAX_CHECKS, SPLITS } from "../../model/tasks.ts";
import { fieldName, fieldsNamed, rankOf } from "./field-names.ts";
import { Calls, History } from "./message-fields.ts";
import type { Offer } from "./task-set.ts";

/** One task of a file, before its fields are read. */
export interface TaskRecord {
  /** Where it stands, such as "line 3". */
  place: string;
  value: unknown;
}

export const unreadable = (line: number, cause: string): Refusal => new Refusal("invalid", `line ${line}: ${cause}`);

const MAX_CHECK_LENGTH = 1000;

const SPLIT_SYNONYMS = new Map([
  ["training", "train"],
  ["val", "validation"],
  ["dev", "validation"],
  ["test", "holdout"],
  ["heldout", "holdout"],
]);
/** What a listing adds to a task, so that a listed task can be imported as it is. */
const LISTED_ONLY = ["origin", "created_at", "edited_at", "former_inputs", "revision"];

const text = (limit: number): z.ZodType<string> =>
  z.preprocess(
    (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
    z
      .string({ error: ({ input }) => (input === undefined ? "is missing or empty" : "must be text") })
      .trim()
      .min(1, "is empty")
      .max(limit, `is longer than ${limit} characters`),
  );

/** In a cell, a list is a JSON array or its items between separators. */
const list = (separator: RegExp): z.ZodType<string[]> =>
  z.preprocess(
    (value) => {
      const parsed = parseEmbedded(value);
      if (Array.isArray(parsed)) return parsed;
      return typeof value === "string" ? value.split(separator).filter((item) => item.trim()) : [value];
    },
    z.array(text(MAX_CHECK_LENGTH)).max(MAX_CHECKS, `has more than ${MAX_CHECKS} items`),
  );

function splitName(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const name = value
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_.-]/g, "");
  return SPLIT_SYNONYMS.get(name) ?? name;
}

const flag = text(MAX_CHECK_LENGTH).pipe(z.stringbool("must be true or false"));

const Checks = z
  .object({
    answer_equals: text(MAX_TEXT_LENGTH),
    answer_contains: list(/\n/),
    answer_excludes: list(/\n/),
    tools_called: list(/[\n,;]/),
    tools_not_called: list(/[\n,;]/),
    tools_succeed: flag,
    calls: Calls,
    avoid_calls: Calls,
    no_other_actions: flag,
    may_call: list(/[\n,;]/),
    no_failed_calls: flag,
    no_refusal: flag,
    no_false_success: flag,
    no_repeated_failure: flag,
  })
  .partial();

export const CHECK_NAMES = Checks.keyof().options;

const Fields = Checks.extend({
  input: text(MAX_TEXT_LENGTH),
  history: History.optional(),
  guard: flag.optional(),
  id: text(128)
    .refine((id) => !/\p{Cc}/u.test(id), "must not hold control characters")
    .optional(),
  group: text(300).optional(),
  reference: text(MAX_TEXT_LENGTH).optional(),
  split: z.preprocess(splitName, z.enum(SPLITS, "must be train, validation or holdout")).optional(),
});

export const isField = (name: string): boolean => Object.hasOwn(Fields.shape, name);

export const isBlank = (value: unknown): boolean => value === null || (typeof value === "string" && !value.trim());

/** A record's values under the names that it gives them, with those of `expect` among them. */
function entriesOf(record: JsonObject): [string, unknown][] {
  return Object.entries(record).flatMap(([written, value]): [string, unknown][] => {
    if (fieldName(written) !== "expect") return [[written, value]];
    if (isBlank(value)) return [];
    const checks = asObject(parseEmbedded(value));
    const stranger = Object.keys(checks ?? {}).find((check) => !Object.hasOwn(Checks.shape, fieldName(check)));
    if (checks && stranger === undefined) return Object.entries(checks);
    throw new Refusal(
      "invalid",
      `expect: ${checks ? `"${stranger}" is not one of` : "must be an object with any of"} ${CHECK_NAMES.join(", ")}`,
    );
  });
}

/** An empty list of `calls` says that none may be made. */
const isEmpty = (value: unknown, field: string): boolean =>
  value === undefined || isBlank(value) || (Array.isArray(value) && value.length === 0 && field !== "calls");

/** The task in a record, and the names in it that were not used. */
export function readTask(record: unknown): { offer: Offer; ignored: string[] } {
  const object = typeof record === "string" ? { input: record } : asObject(record);
  if (!object) throw new Refusal("invalid", "a task must be an object with an input");
  const entries = entriesOf(object);
  const fields = fieldsNamed(entries.map(([written]) => written));
  const [given, ignored] = [new Map<string, unknown>(), [] as string[]];
  for (const [index, [written, value]] of entries.entries()) {
    const field = fields[index] ?? "";
    if (isEmpty(value, field) || LISTED_ONLY.includes(field)) continue;
    // Under a name such as `output`, a data set may keep something other than a text.
    if (!isField(field) || (rankOf(written) > 0 && typeof value === "object")) ignored.push(written);
    else if (given.has(field)) throw new Refusal("invalid", `${field} is given twice, the second time as "${written}"`);
    else given.set(field, value);
  }
  const parsed = Fields.safeParse(Object.fromEntries(given));
  if (!parsed.success)
    throw new Refusal("invalid", describeIssues(parsed.error.issues), { fields: problemsOf(parsed.error.issues) });
  const { input, history, guard, id, split, group = null, reference = null, ...checks } = parsed.data;
  const expect = Object.keys(checks).length > 0 ? checks : null;
  const stated = { ...(history?.length ? { history } : {}), ...(guard !== undefined && { guard }) };
  return { offer: { id, split, input, ...stated, group, expect, reference, origin: { type: "imported" } }, ignored };
}
