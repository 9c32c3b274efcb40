// Tool arguments and results, out of the text that emitters make of them.
import { asObject, parseEmbedded } from "../../lib/json.ts";

const PYTHON_TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b(?:True|False|None)\b/gs;
const PYTHON_WORDS: Record<string, string> = { True: "true", False: "false", None: "null" };
const PYTHON_ESCAPES: Record<string, string> = { '"': '\\"', "\\'": "'", "\\x": "\\u00" };
/** Longer text would exhaust the regular expression's stack. */
const MAX_PYTHON_LENGTH = 200_000;

function jsonToken(token: string): string {
  return PYTHON_WORDS[token] ?? `"${token.slice(1, -1).replace(/\\.|"/gs, (part) => PYTHON_ESCAPES[part] ?? part)}"`;
}

/** Python libraries often send `str(result)`, in which a dict is still structure and not prose. */
function parsePythonDict(text: string): unknown {
  return asObject(parseEmbedded(text.replace(PYTHON_TOKEN, jsonToken))) ?? text;
}

function unquote(text: string): string {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Also reads text that was serialised once more, as happens to a tool that returns JSON in a string. */
export function readValue(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const text = value.startsWith('"') ? unquote(value) : value;
  return text.startsWith("{'") && text.length <= MAX_PYTHON_LENGTH ? parsePythonDict(text) : parseEmbedded(text);
}

/** Libraries hand a result to the model as a list of blocks. A lone text or JSON block is the result itself. */
export function readBlocks(value: unknown): unknown {
  const content = readValue(value);
  const block = Array.isArray(content) && content.length === 1 ? asObject(content[0]) : undefined;
  const isBlock = block && (block.type === "text" || Object.keys(block).length === 1);
  return isBlock ? readValue(block.json ?? block.text ?? content) : content;
}

/** A decorated Python function's arguments: its keywords, its only positional one, or all of them. */
export function readArguments(value: unknown): unknown {
  const input = readValue(value);
  const { args, kwargs = {} } = asObject(input) ?? {};
  if (!Array.isArray(args)) return input;
  if (args.length === 0) return kwargs;
  return args.length === 1 && Object.keys(asObject(kwargs) ?? {}).length === 0 ? readValue(args[0]) : input;
}
