import { Readable } from "node:stream";
import { stringify } from "csv-stringify";
import type { FastifyReply } from "fastify";
import { MAX_CSV_ROWS } from "../api/csv.ts";
import { Refusal } from "../lib/errors.ts";

export interface Paging {
  limit: number;
  offset: number;
}

/** CSV holds every row. */
export const pagingOf = ({ format, limit, cursor = 0 }: { format: string; limit: number; cursor?: number }): Paging =>
  format === "csv" ? { limit: MAX_CSV_ROWS, offset: 0 } : { limit, offset: cursor };

export const nextCursor = ({ limit, offset }: Paging, total: number): string | null =>
  offset + limit < total ? String(offset + limit) : null;

/** A spreadsheet runs a cell that starts like a formula, also after a semicolon where that is its separator. */
const inert = (text: string): string => text.replace(/(?<=^|[;\t\r\n])(?=[ "]{0,9}[=+\-@＝＋－＠\t\r])/g, "'");

/** With a byte order mark, without which Excel misreads UTF-8. */
export function sendCsv<Row extends object>(
  reply: FastifyReply,
  name: string,
  columns: (keyof Row & string)[],
  { items, total }: { items: Row[] | AsyncIterable<Row>; total: number },
): FastifyReply {
  if (total > MAX_CSV_ROWS)
    throw new Refusal("too_large", `CSV holds at most ${MAX_CSV_ROWS} rows, and this has ${total}; narrow the filters`);
  const cast = { string: inert, boolean: String, object: (value: object) => inert(JSON.stringify(value)) };
  const lines = stringify({ header: true, columns, cast, bom: true, quoted_match: /[;\t\r\n]/ });
  return reply
    .type("text/csv; charset=utf-8")
    .header("content-disposition", `attachment; filename="${name}.csv"`)
    .send(Readable.from(items).compose(lines));
}
