import { styleText } from "node:util";
import { revealed } from "../revealed.ts";

/** Recorded text may hold escape sequences; shown as symbols, they cannot drive the terminal. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    if (character === "\n" || character === "\t") return character;
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });

export const oneLine = (text: string): string => printable(text.replace(/\s+/g, " ").trim());

export const dim = (text: string): string => styleText("dim", text);

export const quoted = (text: string): string => printable(text).replace(/^/gm, "  │ ");

/** For text that a person approves. */
export const quotedWhole = (text: string): string => quoted(revealed(printable(text)));

export type Fact = [name: string, value: string | null | undefined];

/** A line for each fact that has a value. */
export const factLines = (facts: Fact[], nameWidth = 9): string[] =>
  facts.flatMap(([name, value]) => (value ? `${name.padEnd(nameWidth)} ${oneLine(value)}` : []));

export type Cell = string | number | null | undefined;

/** Aligned columns, numbers to the right. A missing value shows as a dash. */
export function table(header: string[], rows: Cell[][]): string {
  const texts = [header, ...rows.map((row) => row.map((cell) => oneLine(String(cell ?? "-"))))];
  const widths = header.map((_, column) => texts.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const isNumeric = header.map((_, column) => rows.some((row) => typeof row[column] === "number"));
  const pad = (text: string, column: number): string =>
    isNumeric[column] ? text.padStart(widths[column] ?? 0) : text.padEnd(widths[column] ?? 0);
  const [title = "", ...lines] = texts.map((row) => row.map(pad).join("  ").trimEnd());
  return [dim(title), ...lines].join("\n");
}

/** Prints a command's result: as JSON under `--json`, else as the text that `describe` makes of it. */
export function print<T>(options: { json?: boolean }, value: T, describe: (value: T) => string): void {
  console.log(options.json ? JSON.stringify(value, null, 2) : describe(value));
}
