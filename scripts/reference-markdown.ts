export const code = (text: string): string => `\`${text}\``;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Joins the parts that are there, as sentences. */
export const sentences = (...parts: (string | false | undefined)[]): string =>
  parts.flatMap((part) => (part ? `${part.replace(/\.$/, "")}.` : [])).join(" ");

/** The anchor that GitHub gives a heading. */
export const anchorOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 ? [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n") : "";
}
