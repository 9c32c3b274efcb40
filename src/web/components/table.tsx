import type { ReactNode } from "react";
import { Link } from "react-router";
import { useUrlState } from "../lib/url.ts";

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** `number` aligns right; `fill` takes the spare width and cuts what overflows, where `prose` wraps; `actions` hides its header. */
  kind?: "number" | "fill" | "prose" | "actions";
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string | number;
  /** Shown instead of a table without rows. */
  empty?: ReactNode;
}

/** A link with the class `row-link` makes its whole row a link. */
export function Table<Row>({ label, columns, rows, keyOf, empty }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty;
  return (
    <div className="table-scroll">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" className={kind}>
                <span className={kind === "actions" ? "visually-hidden" : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} className={kind} data-header={header}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  next: string | null | undefined;
  labels?: [first: string, onward: string];
}

/** Pages through a list by the `cursor` in the URL. */
export function Pager({ next, labels: [first, onward] = ["Newest", "Older"] }: PagerProps): ReactNode {
  const { params, linkWith } = useUrlState();
  if (!next && !params.cursor) return null;
  return (
    <nav className="row pager" aria-label="Pages">
      {params.cursor && (
        <Link className="button" to={linkWith({})}>
          {first}
        </Link>
      )}
      {next && (
        <Link className="button" to={linkWith({ cursor: next })}>
          {onward}
        </Link>
      )}
    </nav>
  );
}
