// Importing this makes every schema say what a field must be in plain words, where it has no message of its own.
import { z } from "zod";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
  date: "a date",
};
const UNITS: Record<string, string> = { string: "character", array: "item" };
const FORMATS: Record<string, string> = {
  url: "must be a full address, such as https://example.com/path",
  datetime: "must be an ISO 8601 time",
  date: "must be an ISO 8601 date",
};

function bound(origin: string, words: string, limit: number | bigint): string {
  const unit = UNITS[origin];
  return unit ? `must have ${words} ${limit} ${unit}${limit === 1 ? "" : "s"}` : `must be ${words} ${limit}`;
}

const oneOf = (values: readonly unknown[]): string =>
  `must be ${values.length > 1 ? "one of " : ""}${values.join(", ")}`;

function plainWords(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "must be given" : `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      if (UNITS[issue.origin] && issue.minimum === 1) return "must not be empty";
      return bound(issue.origin, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return bound(issue.origin, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_format":
      return FORMATS[issue.format] ?? "must have another form";
    case "unrecognized_keys":
      return `there is no field named ${issue.keys.slice(0, 10).join(" or ")}`;
    case "invalid_key":
      return `each name ${issue.issues[0]?.message}`;
    case "invalid_union":
      return Array.isArray(issue.options) ? oneOf(issue.options) : "must have another form";
    default:
      return "this value is not allowed";
  }
}

z.config({ customError: plainWords });
