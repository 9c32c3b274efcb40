import { CsvError, parse } from "csv-parse/sync";
import { Refusal } from "../../lib/errors.ts";
import { fieldName, fieldsNamed, plainName } from "./field-names.ts";
import { isBlank, isField, type TaskRecord, unreadable } from "./fields.ts";

const MAX_TITLE_LINES = 50;
const SEPARATORS = ["\t", ";", ",", "|"];
const OPEN_QUOTE = 'a quote that opens in this row is not closed; close it, and write a quote inside a cell as ""';

interface Header {
  index: number;
  delimiter: string;
  /** How many of its columns are a task's fields. */
  known: number;
}

function asHeader(line: string, index: number): Header | undefined {
  const [best] = SEPARATORS.filter((separator) => separator === "," || line.includes(separator))
    .map((delimiter) => ({ delimiter, names: line.replaceAll('"', "").split(delimiter).map(fieldName) }))
    .filter(({ names }) => names.includes("input"));
  return best && { index, delimiter: best.delimiter, known: best.names.filter(isField).length };
}

/** The header is the first line with an input column, and what parts its columns parts every row's. */
function findHeader(text: string): Header {
  const lines = [...text.split("\n", MAX_TITLE_LINES).entries()].filter(([, line]) => /[^\s;,|"]/.test(line));
  const headers = lines.map(([index, line]) => asHeader(line, index));
  const at = headers.findIndex(Boolean);
  const [first, next] = [headers[at], headers[at + 1]];
  if (!first)
    throw new Refusal("invalid", 'no header row names an "input" column (or "prompt", "question", "request")');
  // A title such as "Questions" looks like a header of one column.
  return next && next.known > first.known ? next : first;
}

/**
 * The parser lets a stray quote pass as text, as in `5" screen`. Where a quote opened a cell and ran on over separators
 * or lines until some other cell's quote, it has merged them.
 */
function checkedCell(cell: string, raw: string, delimiter: string, line: number): string {
  if (!cell.startsWith('"') || raw.includes(`"${cell.replaceAll('"', '""')}"`)) return cell;
  const padded = /^"(.*)" +$/s.exec(cell)?.[1];
  if (padded !== undefined && raw.includes(`"${padded.replaceAll('"', '""')}"`)) return padded;
  if (cell.includes("\n") || cell.includes(delimiter)) throw unreadable(line, OPEN_QUOTE);
  return cell;
}

function rowsOf(text: string): { line: number; cells: string[] }[] {
  const { index, delimiter } = findHeader(text);
  const rows: { line: number; cells: string[] }[] = [];
  let line = index + 1;
  try {
    parse(text.split("\n").slice(index).join("\n"), {
      delimiter,
      ltrim: delimiter !== "\t",
      raw: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record(row: unknown, { lines }) {
        const { record, raw } = row as { record: string[]; raw: string };
        const cells = record.map((cell) => checkedCell(cell, raw, delimiter, line));
        if (!cells.every(isBlank)) rows.push({ line, cells });
        line = index + lines + 1;
        return null;
      },
    });
  } catch (error) {
    throw error instanceof CsvError ? unreadable(line, OPEN_QUOTE) : error;
  }
  return rows;
}

export function* csvRows(text: string): Generator<TaskRecord> {
  const [header = { line: 1, cells: [] }, ...rows] = rowsOf(text);
  const names = header.cells.map((name, column) => name.trim() || `column ${column + 1}`);
  const fields = fieldsNamed(names);
  for (const [field, columns] of Map.groupBy(names, (name, column) => fields[column] ?? name)) {
    if (columns.length > 1 && isField(field)) {
      throw unreadable(header.line, `two columns hold the ${field} (${columns.join(", ")}); merge them or rename one`);
    }
  }
  for (const { line, cells } of rows) {
    if (cells.every((cell, column) => plainName(cell) === plainName(header.cells[column] ?? ""))) continue;
    if (!cells.slice(names.length).every(isBlank)) {
      throw unreadable(line, "there are more cells than columns; put text that holds the separator in double quotes");
    }
    yield {
      place: `line ${line}`,
      value: Object.fromEntries(names.map((name, column) => [name, cells[column] ?? ""])),
    };
  }
}
