// Groups errors as a person would: by what they say, without what differs from one occurrence to the next.

import type { ToolCall } from "../api/turns.ts";
import { isObject } from "../lib/json.ts";
import { storable, truncate } from "../lib/text.ts";
import { EVIDENCE } from "../model/outcome.ts";
import { errorText } from "../model/result.ts";
import { readValue } from "./content/values.ts";

const MAX_KIND_LENGTH = 120;
/** How much of an error is read, at either end. */
const READ_LENGTH = 2000;
const MAX_ARGUMENTS = 50;
const GAP = "…";

/** What frameworks put in front of every error, which would make one kind of them all. */
const PREAMBLE = new RegExp(
  `^(?:[\\s*_#>❌⚠]|\ufe0f|${[
    /<(?:tool_use_)?error>|\[error\]|(?:tool |mcp )?error(?: -32\d+)?[*_]*(?::| - )|there was an error:/,
    /error (?:executing|invoking|calling) (?:tool|function)(?: ['"`]?[\w.-]+['"`]?)?(?: with (?:kwargs|arguments) .*? with error)?:/,
    /an error occurred while running the tool\. please try again\.|tool execution failed:/,
    /i encountered an error while trying to use the tool\. this was the error:/,
  ]
    .map(({ source }) => source)
    .join("|")})+`,
  "isu",
);

/** Python names the exception last, after its frames. */
function exceptionIn(error: string): string | undefined {
  if (!error.slice(0, READ_LENGTH).includes("Traceback (most recent call last)")) return undefined;
  const lines = error.slice(-20 * READ_LENGTH).split("\n");
  const lastFrame = lines.findLastIndex((line) => /^\s+File "/.test(line));
  return lines.slice(lastFrame + 1).find((line) => /^[\w.]+(?::|\s*$)/.test(line));
}

/** A JSON body stands for its message, also when it was cut short. */
function withoutBody(text: string): string {
  const start = text.search(/(?:\[\s*)?\{\s*["']/);
  if (start === -1 || text.slice(0, start).includes("\n")) return text;
  const body = readValue(text.slice(start).trim());
  const stated = typeof body === "string" ? undefined : errorText(body);
  const message =
    stated && !/^[[{]/.test(stated) ? stated : /"(?:message|error|detail)"\s*:\s*"([^"\n]+)/.exec(text)?.[1];
  if (message) return text.slice(0, start) + message;
  const fields = isObject(body) ? Object.entries(body).map(([name, value]) => `${name} ${String(value)}`) : [];
  return start === 0 && fields.length > 0 ? fields.join(", ") : text;
}

function headline(error: string): string {
  const text = withoutBody((exceptionIn(error) ?? error).slice(0, READ_LENGTH).replace(PREAMBLE, ""));
  const [first = "", second = ""] = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const line = (first.endsWith(":") ? `${first} ${second}` : first).replace(PREAMBLE, "").slice(0, 400);
  // Python's repr of an exception, and a message that is quoted whole.
  return line
    .replace(/<\/\w*error>$/, "")
    .replace(/^([\w.]+)\((["'])(.*)\2,?\)$/, "$1: $3")
    .replace(/^"([^"]*)"$/, "$1");
}

/** A name or a code that the call was given has no form to know it by. */
function withoutArguments(line: string, given: unknown): string {
  const values = [given];
  let text = line;
  for (const value of values) {
    if (typeof value === "object" && value)
      values.push(...Object.values(value).slice(0, MAX_ARGUMENTS - values.length));
    if (typeof value !== "string" || value.length < 3 || !text.includes(value)) continue;
    const literal = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    text = text.replace(new RegExp(`(?<![\\w-])${literal}(?![\\w-])`, "g"), GAP);
  }
  return /\p{L}/u.test(text) ? text : line;
}

/** A number from 400 to 599 stays where it is an HTTP status, and not an amount. */
const NUMBER =
  /((?<=(?:^|HTTP|[Ss]tatus|[Cc]ode|[Ee]rror|gave|returned|responded with):? ?)[45]\d\d\b(?![.,-]\d)|\b[45]\d\d(?= [A-Z][a-z]))|(?<![\w-])[$€£#]?[\w-]*\d(?:[\w-]|[.,:]\d)*/g;

const generalised = (line: string): string =>
  line
    .replace(/\b[a-z]{2,10}:\/\/\S+|[\w.+-]+@[\w-]+\.[\w.]*\w/gi, GAP)
    .replace(/(?<!\w)(["'`]).*?\1|\{.*\}|\[[^\]]*,[^\]]*\]/g, GAP)
    .replace(/(?<![\w…])(?:~|\.{1,2}|[A-Z]:)?[/\\][^\s:,]+/g, GAP)
    .replace(NUMBER, (_, status?: string) => status ?? GAP)
    .replace(/…(?:[\s,/-]*…)+/g, GAP)
    .replace(/[\s.!]+$/, "");

/** The title of a failed call's kind of error. */
export function errorKindOf({ error, evidence, exit_code, arguments: given }: ToolCall): string {
  if (evidence === "exit_code" && exit_code !== null) return `exit code ${exit_code}`;
  const line = headline(error ?? "");
  const general = generalised(withoutArguments(line, given));
  // An error that is nothing but a code or a quotation is known by just that.
  const kind = /[^…\s:]/.test(general) ? general : line;
  return kind ? storable(truncate(kind, MAX_KIND_LENGTH)) : EVIDENCE[evidence];
}
