import { type Document, isMap, isNode, isPair, isSeq, LineCounter, type Node, parseAllDocuments, visit } from "yaml";
import { Refusal } from "../../lib/errors.ts";
import { asArray, asObject, isObject } from "../../lib/json.ts";
import { messageOf } from "../../lib/text.ts";
import { type Format, MAX_FILE_BYTES, MAX_TASKS } from "../../model/tasks.ts";
import { csvRows } from "./csv.ts";
import { plainName } from "./field-names.ts";
import { isBlank, type TaskRecord, unreadable } from "./fields.ts";

const STARTS_LIST = /^\s*\[/;

/** An expected answer of 1.10 is not 1.1. */
const numberAsWritten = (_key: string, value: unknown, context?: { source?: string }): unknown =>
  typeof value === "number" ? context?.source : value;

/** A call's arguments keep their types, since to a tool 7 is not "7". */
function withTypedArguments(written: unknown, typed: unknown): unknown {
  if (Array.isArray(written)) return written.map((item, at) => withTypedArguments(item, asArray(typed)[at]));
  if (!isObject(written)) return written;
  const fields = Object.entries(written).map(([name, value]) => {
    const twin = asObject(typed)?.[name];
    return [name, name === "arguments" ? twin : withTypedArguments(value, twin)];
  });
  return Object.fromEntries(fields);
}

function typeArgumentsIn(tasks: Node): void {
  visit(tasks, {
    Scalar(place, node, path) {
      const isArgument = place !== "key" && path.some((above) => isPair(above) && String(above.key) === "arguments");
      const isTyped = node.type === "PLAIN" && /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(String(node.value));
      if (isArgument && isTyped) node.value = JSON.parse(String(node.value));
    },
  });
}

function* jsonLines(text: string): Generator<TaskRecord> {
  if (STARTS_LIST.test(text)) return yield* yamlItems(text);
  for (const [index, line] of text.split("\n").entries()) {
    if (isBlank(line) || /^\s*(#|\/\/)/.test(line)) continue;
    try {
      // People leave a comma after the last field, or after the object.
      const json = line.trim().replace(/(?:, ?)?\},?$/, "}");
      const value = withTypedArguments(JSON.parse(json, numberAsWritten), JSON.parse(json));
      yield { place: `line ${index + 1}`, value };
    } catch (error) {
      throw unreadable(index + 1, `each line must be one JSON object (${messageOf(error)})`);
    }
  }
}

/** The parser's own words for these two say nothing of a character that nobody can see. */
function invisibleFault(line = ""): string | undefined {
  if (/^ *\t/.test(line)) return "YAML is indented with spaces, and this line has a tab";
  return /[:-]\u00a0/.test(line) ? "a no-break space stands where YAML needs a plain one" : undefined;
}

function plainValue(node: Node, document: Document, line: number): unknown {
  try {
    // Every task may share a few anchors, which the library's default would take for an attack.
    return node.toJS(document, { maxAliasCount: 10 * MAX_TASKS });
  } catch (error) {
    throw unreadable(line, messageOf(error));
  }
}

/** A list of tasks, that list under `tasks`, or a task to a document. Scalars stay as written, so 007 is not 7. */
function* yamlItems(text: string): Generator<TaskRecord> {
  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: "failsafe", customTags: ["null" as const], merge: true, prettyErrors: false };
  for (const document of parseAllDocuments(text, options)) {
    const [error] = document.errors;
    if (error) {
      const { line } = lineCounter.linePos(error.pos[0]);
      throw unreadable(line, invisibleFault(text.split("\n")[line - 1]) ?? error.message);
    }
    const { contents } = document;
    const named =
      isMap(contents) && contents.items.find(({ key }) => ["tasks", "items"].includes(plainName(String(key))));
    const tasks = named ? named.value : contents;
    if (!isNode(tasks)) continue;
    typeArgumentsIn(tasks);
    const lineOf = (node: unknown): number => lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line;
    const value = plainValue(tasks, document, lineOf(tasks));
    if (isSeq(tasks)) {
      const records = asArray(value).map((item, index) => ({
        place: `line ${lineOf(tasks.items[index])}`,
        value: item,
      }));
      yield* records.filter((record) => !isBlank(record.value));
    } else if (isMap(tasks)) yield { place: `line ${lineOf(tasks)}`, value };
    else if (!isBlank(value)) throw unreadable(lineOf(tasks), "expected a list of tasks, each beginning with a dash");
  }
}

const READERS = { jsonl: jsonLines, yaml: yamlItems, csv: csvRows };

export function refuseLargeFile(bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new Refusal("too_large", `a task file holds at most ${MAX_FILE_BYTES / 2 ** 20} MiB; import it in parts`);
}

/** A file copied from a chat comes in a code fence. Its lines keep their numbers. */
function withoutFence(text: string): string {
  const opening = /^\s*```.*/.exec(text)?.[0];
  const trimmed = text.trimEnd();
  return opening && trimmed.endsWith("\n```") ? opening.replace(/```.*/, "") + trimmed.slice(opening.length, -3) : text;
}

/** In JSON no text spans lines, so a line that starts with two slashes is a comment. */
function withoutJsonComments(text: string): string {
  const bare = text.replace(/^[ \t]*\/\/.*/gm, "");
  return /^\s*[[{]/.test(bare) ? bare : text;
}

export function readRecords(text: string, format: Format): TaskRecord[] {
  refuseLargeFile(Buffer.byteLength(text));
  const plain = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  return READERS[format](format === "csv" ? withoutFence(plain) : withoutJsonComments(withoutFence(plain)))
    .take(MAX_TASKS + 1)
    .toArray();
}
