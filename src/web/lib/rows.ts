import { useRef, useState } from "react";
import { keyed } from "./keyed.ts";

export interface Rows<Row> {
  rows: (Row & { key: number })[];
  add(row: Row): void;
  change(key: number, changes: Partial<Row>): void;
  remove(key: number): void;
  /** Whether a row was added here, and so should take the focus. */
  isNew(key: number): boolean;
}

/** A list that a form edits. A row keeps its key while others come and go. */
export function useRows<Row extends object>(given: Row[]): Rows<Row> {
  const [rows, setRows] = useState(() => keyed(given));
  const keys = useRef({ given: rows.length, next: rows.length }).current;
  return {
    rows,
    add: (row) => setRows([...rows, { ...row, key: keys.next++ }]),
    change: (key, changes) => setRows(rows.map((row) => (row.key === key ? { ...row, ...changes } : row))),
    remove: (key) => setRows(rows.filter((row) => row.key !== key)),
    isNew: (key) => key >= keys.given,
  };
}
