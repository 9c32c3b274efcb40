import { pipeline } from "node:stream";
import { type Info, parse } from "csv-parse";
import { decodeText } from "../../../../lib/decode-text.ts";
import { MAX_RECORD_BYTES } from "../bytes.ts";
import { type Problem, problem } from "../source.ts";
import type { Row } from "./row.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_TITLE_LINES = 20;
const NAME = /^"?[a-z_][\w.]*"?$/i;
/** `\N` is how ClickHouse, and so Langfuse, writes null. */
const EMPTY = new Set(["", "\\N"]);

export interface Header {
  line: number;
  delimiter: string;
}

/** Most must be plain, since users name some columns themselves. */
function areNames(cells: string[]): boolean {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  return filled.length > 1 && filled.filter((cell) => NAME.test(cell)).length > filled.length / 2;
}

/** The first line that holds names. A spreadsheet may have put a title above it. */
export function headerIn(head: string): Header | undefined {
  for (const [index, text] of head.split(/\r\n?|\n/, MAX_TITLE_LINES).entries()) {
    const delimiter = DELIMITERS.find((one) => areNames(text.split(one)));
    if (delimiter) return { line: index + 1, delimiter };
  }
  return undefined;
}

/** No backend starts a name with a capital, so somebody changed its letter case. */
function asExported(name: string): string {
  if (!/^[A-Z]/.test(name)) return name;
  return name.replace(/[a-z]/.test(name) ? /(?<=^|[._])[A-Z]/g : /[A-Z]/g, (letter) => letter.toLowerCase());
}

export async function* csvRows(chunks: AsyncIterable<Buffer>, header: Header): AsyncGenerator<Row | Problem> {
  const parser = parse({
    delimiter: header.delimiter,
    from_line: header.line,
    // Cells stay bytes, which the parser could only read as UTF-8.
    encoding: null,
    info: true,
    max_record_size: MAX_RECORD_BYTES,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
  });
  let [names, line]: [string[] | undefined, number] = [undefined, header.line];
  try {
    for await (const parsed of pipeline(chunks, parser, () => {})) {
      const { record, info } = parsed as { record: Buffer[]; info: Info };
      const cells = record.map(decodeText);
      const filled = [...cells.entries()].filter(([, cell]) => !EMPTY.has(cell.trim()));
      const isHeader = cells.slice(1).every((cell, column) => asExported(cell.trim()) === names?.[column + 1]);
      if (!names) names = cells.map((name) => asExported(name.trim().replace(/^"(.*)"$/, "$1")));
      else if (filled.length > 0 && cells.length !== names.length)
        yield problem(`the row has ${cells.length} cells, and the header ${names.length}`, line);
      else if (filled.length > 0 && !isHeader)
        yield { type: "row", line, value: Object.fromEntries(filled.map(([column, cell]) => [names?.[column], cell])) };
      line = info.lines + 1;
    }
  } catch (error) {
    // The parser's own message may quote a cell, and the cell may hold a secret.
    if (!(error as NodeJS.ErrnoException).code?.startsWith("CSV_")) throw error;
    yield problem("a quote in this row is not closed, so the file was read no further", line);
  }
}
