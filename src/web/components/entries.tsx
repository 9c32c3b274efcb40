import { type ComponentProps, type ReactNode, useState } from "react";
import { invalidField } from "../../lib/errors.ts";
import { Group, type Values } from "./form.tsx";

interface Props {
  legend: string;
  /** The field of the API that the rows make up. */
  name: string;
  hint: string;
  /** The first column names a row. */
  columns: ({ name: string; label: string } & ComponentProps<"input">)[];
  rows: (string | number)[][];
  add: string;
}

/** Named rows of inputs. Clearing a row removes it. */
export function Entries({ legend, name, hint, columns, rows: given, add }: Props): ReactNode {
  const [rows, setRows] = useState(given.map((cells, number) => ({ cells, number })));
  return (
    <Group legend={legend} name={name}>
      <small>{hint}</small>
      {rows.map(({ cells, number }) => (
        <div key={number} className="entry">
          {columns.map(({ label, ...input }, column) => (
            <input key={label} aria-label={label} placeholder={label} defaultValue={cells[column]} {...input} />
          ))}
        </div>
      ))}
      <div>
        <button
          type="button"
          className="button small"
          onClick={() => setRows([...rows, { cells: [], number: rows.length }])}
        >
          {add}
        </button>
      </div>
    </Group>
  );
}

/** The rows of the columns with these names. A half-filled or repeated row is refused, since it would be lost. */
export function entriesOf({ all }: Values, field: string, names: string[]): [name: string, ...cells: string[]][] {
  const [first = [], ...others] = names.map((name) => all(name).map((cell) => cell.trim()));
  const rows = first
    .map((name, row): [string, ...string[]] => [name, ...others.map((column) => column[row] ?? "")])
    .filter((cells) => cells.some(Boolean));
  if (rows.some((cells) => cells.includes(""))) throw invalidField(field, "fill in or clear each row");
  if (new Set(rows.map(([name]) => name)).size < rows.length) throw invalidField(field, "two rows have the same name");
  return rows;
}
