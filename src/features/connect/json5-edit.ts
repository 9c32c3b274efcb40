import { isDeepStrictEqual } from "node:util";
import {
  type ArrayNode,
  evaluate,
  type MemberNode,
  type Node,
  type ObjectNode,
  parse,
  type ValueNode,
} from "@humanwhocodes/momoa";
import { isObject } from "../../lib/json.ts";

const OPTIONS = { mode: "json5", tokens: true } as const;

export const parseJson5 = (text: string): unknown => evaluate(parse(text, OPTIONS));

export const countComments = (text: string): number =>
  (parse(text, OPTIONS).tokens ?? []).filter(({ type }) => type.endsWith("Comment")).length;

const startOf = (node: Node): number => node.loc.start.offset;
const endOf = (node: Node): number => node.loc.end.offset;
const nameOf = ({ name }: MemberNode): string => (name.type === "String" ? name.value : name.name);
const itemsOf = (node: ObjectNode | ArrayNode): Node[] =>
  node.type === "Object" ? node.members : node.elements.map((element) => element.value);
const splice = (text: string, from: number, to: number, insert = ""): string =>
  text.slice(0, from) + insert + text.slice(to);
const lineBefore = (text: string, offset: number): string => text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
const indentAt = (text: string, offset: number): string => /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? "";
const lineBreak = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

/** New items go first, where no comment of the owner's can be parted from its line. */
function insertFirst(text: string, parent: ObjectNode | ArrayNode, item: string): string {
  const [first] = itemsOf(parent);
  const at = startOf(parent) + 1;
  const isInline = first ? first.loc.start.line === parent.loc.start.line : parent.type === "Array";
  if (isInline) return splice(text, at, at, item.replace(/\n */g, " ") + (first ? ", " : ""));
  const outer = indentAt(text, at);
  const lines = `\n${item}`.replaceAll("\n", lineBreak(text) + (first ? indentAt(text, startOf(first)) : `${outer}  `));
  if (!first) return splice(text, at, at, lines + lineBreak(text) + outer);
  const comment = /^[ \t]*\/\/.*/.exec(text.slice(at))?.[0] ?? "";
  return splice(text, at + comment.length, at + comment.length, `${lines},`);
}

/** Takes out the item and one comma beside it, and nothing else but blanks. */
function remove(text: string, item: Node): string {
  const tokens = (parse(text, OPTIONS).tokens ?? []).filter(({ type }) => !type.endsWith("Comment"));
  const after = tokens.find(({ loc }) => loc.start.offset >= endOf(item));
  const before = tokens.findLast(({ loc }) => loc.end.offset <= startOf(item));
  const comma = [after, before].find((token) => token?.type === "Comma")?.loc.start.offset;
  const blanked = comma === undefined ? text : splice(text, comma, comma + 1, "\0");
  const [head, tail] = [blanked.slice(0, startOf(item)), blanked.slice(endOf(item))];
  const ownsLine = lineBefore(head, head.length).trim() === "" && /^\0?[ \t]*\r?\n/.test(tail);
  const joined = ownsLine
    ? head.slice(0, head.lastIndexOf("\n")).replace(/\r$/, "") + tail
    : head + tail.replace(/^\0 /, "");
  return joined.replace("\0", "");
}

/** The text after one step towards `wanted`, or nothing when the node already has that value. */
function step(text: string, node: ValueNode, wanted: unknown): string | undefined {
  const present = evaluate(node);
  if (isDeepStrictEqual(present, wanted)) return undefined;
  if (node.type === "Object" && isObject(wanted)) {
    // Of two members with one name, the last counts.
    const members = new Map(node.members.map((member) => [nameOf(member), member]));
    for (const [name, member] of members) {
      const edited = Object.hasOwn(wanted, name) ? step(text, member.value, wanted[name]) : remove(text, member);
      if (edited !== undefined) return edited;
    }
    const added = Object.keys(wanted).findLast((name) => !members.has(name));
    if (added === undefined) return undefined;
    return insertFirst(text, node, `${JSON.stringify(added)}: ${JSON.stringify(wanted[added], null, 2)}`);
  }
  if (node.type === "Array" && Array.isArray(present) && Array.isArray(wanted)) {
    if (isDeepStrictEqual(present, wanted.slice(1))) return insertFirst(text, node, JSON.stringify(wanted[0]));
    const surplus = itemsOf(node).find((_, index) => !wanted.includes(present[index]));
    if (surplus) return remove(text, surplus);
  }
  return splice(text, startOf(node), endOf(node), JSON.stringify(wanted));
}

/** Makes a JSON5 text read as `wanted` by the smallest edits, keeping its comments, quotes and layout. */
export function editJson5(text: string, wanted: unknown): string {
  const edited = step(text, parse(text, OPTIONS).body, wanted);
  return edited === undefined ? text : editJson5(edited, wanted);
}
