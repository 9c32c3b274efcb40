// Edits one row of a YAML list at a time, as text. A whole document comes out of the library in its own layout.
import { Document, isMap, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";

/** dsh's reader takes more words for numbers and booleans, so those are quoted too. */
const SCHEMA = { compat: "yaml-1.1" } as const;
const LAYOUT = { lineWidth: 0, verifyAliasOrder: false } as const;

export interface Row {
  node: YAMLMap;
  /** Where its lines start and end in the text. */
  start: number;
  end: number;
}

function parse(text: string): { document: Document; list?: YAMLSeq } {
  const document = parseDocument(text, { ...SCHEMA, keepSourceTokens: true });
  const [error] = document.errors;
  if (error) throw error;
  const { contents } = document;
  // A file of only comments holds nothing, and one that starts with `---` an empty value.
  if (document.toJS() !== null && !isSeq(contents)) throw new Error("it does not hold a list");
  return { document, list: isSeq(contents) ? contents : undefined };
}

const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1);
const lineEnd = (text: string, at: number): number => text.indexOf("\n", at - 1) + 1 || text.length;

/** The list with each row on lines of its own. Only one in brackets has to be written anew. */
export function asBlockList(text: string): string {
  const { document, list } = parse(text);
  if (list?.flow && list.items.length > 0) {
    list.flow = false;
    return document.toString(LAYOUT);
  }
  const [start = 0, end = 0] = list?.range ?? [];
  // Between empty brackets there can only be comments.
  const comments = text.slice(start, end).match(/#.*\r?\n/g) ?? [];
  const rest = list?.flow
    ? text.slice(0, start) + comments.join("") + text.slice(end).replace(/^ *(\r?\n)?/, "")
    : text;
  return rest === "" || rest.endsWith("\n") ? rest : `${rest}\n`;
}

/** dsh refuses a file that holds no list. */
export const orEmptyList = (text: string): string => (parse(text).list ? text : `${text}[]\n`);

export function rowsOf(text: string): Row[] {
  const { list } = parse(text);
  const tokens = list?.srcToken?.type === "block-seq" ? list.srcToken.items : [];
  const dashes = tokens.flatMap(({ start }) => start.filter(({ type }) => type === "seq-item-ind"));
  return (list?.items ?? []).flatMap((node, at) =>
    isMap(node)
      ? { node, start: lineStart(text, dashes[at]?.offset ?? 0), end: lineEnd(text, node.range?.[1] ?? 0) }
      : [],
  );
}

function splice(text: string, start: number, end: number, rows: Document): string {
  const indent = /^ */.exec(text.slice(rowsOf(text)[0]?.start ?? text.length))?.[0] ?? "";
  const lines = rows.toString(LAYOUT).replace(/^(?=.)/gm, indent);
  return text.slice(0, start) + (text.includes("\r\n") ? lines.replace(/\r?\n/g, "\r\n") : lines) + text.slice(end);
}

/** Adds a row in front of another, or at the end. */
export function addRow(text: string, row: object, before?: Row): string {
  const at = before?.start ?? text.length;
  return splice(text, at, at, new Document([row], SCHEMA));
}

export const removeRow = (text: string, { start, end }: Row): string => text.slice(0, start) + text.slice(end);

/** `edit` gets the row alone, as the item 0 of a list. Its comments stay. */
export function editRow(text: string, { start, end }: Row, edit: (list: Document) => unknown): string {
  const list = parseDocument(text.slice(start, end), SCHEMA);
  edit(list);
  return splice(text, start, end, list);
}
