import type { ReactNode } from "react";
import { Link } from "react-router";
import { useUrlState } from "../lib/url.ts";
import { type Sorting, SortLink, SortSelect } from "./sorting.tsx";

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** `number` aligns right; `fill` takes the spare width and cuts what overflows, where `prose` wraps; `actions` hides its header. */
  kind?: "number" | "fill" | "prose" | "actions";
  /** What the API calls the order by this column. */
  sort?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string | number;
  /** Shown instead of a table without rows. */
  empty?: ReactNode;
  /** The order of the rows, where their headers can change it. */
  sorting?: Sorting;
}

const DIRECTIONS = { asc: "ascending", desc: "descending" } as const;

function Header({ header, kind, sort, sorting }: Omit<Column<never>, "cell"> & { sorting?: Sorting }): ReactNode {
  const direction = sorting && sorting.sort === sort ? DIRECTIONS[sorting.order] : undefined;
  return (
    <th scope="col" className={kind} aria-sort={direction}>
      {sorting && sort ? (
        <SortLink by={sort} now={sorting}>
          {header}
        </SortLink>
      ) : (
        <span className={kind === "actions" ? "visually-hidden" : undefined}>{header}</span>
      )}
    </th>
  );
}

/** A link with the class `row-link` makes its whole row a link. */
export function Table<Row>({ label, columns, rows, keyOf, empty, sorting }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty;
  const sorts = columns.flatMap(({ sort, header }) => (sort ? [[sort, header] as const] : []));
  return (
    <div className="table-scroll">
      {sorting && <SortSelect choices={sorts} now={sorting} />}
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Header key={column.header} {...column} sorting={sorting} />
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

export interface PagerProps {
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
