import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { plural } from "../lib/format.ts";
import { Card } from "./layout.tsx";
import { NoTurns } from "./no-turns.tsx";
import { Loaded, Notice } from "./states.tsx";
import { Pager, type PagerProps } from "./table.tsx";

interface Props<Row> {
  query: UseQueryResult<{ items: Row[]; total: number; next_cursor: string | null; search_behind?: number }>;
  /** What a row is, for the count of them. */
  noun: string;
  hint?: string;
  empty: string;
  pages?: PagerProps["labels"];
  children(rows: Row[]): ReactNode;
}

/** A page of rows that come of filtered turns, with the count of all and the way to the next. */
export function Listing<Row>({ query, noun, hint, empty, pages = ["First", "Next"], children }: Props<Row>): ReactNode {
  return (
    <Loaded query={query}>
      {({ items, total, next_cursor, search_behind = 0 }) => (
        <>
          {search_behind > 0 && (
            <Notice>
              Search is behind: it lacks some text of {plural(search_behind, "trace")}, and may miss their turns.
            </Notice>
          )}
          {items.length === 0 ? (
            <NoTurns title={empty} />
          ) : (
            <Card title={plural(total, noun)} actions={hint && <small>{hint}</small>} flush>
              {children(items)}
            </Card>
          )}
          <Pager next={next_cursor} labels={pages} />
        </>
      )}
    </Loaded>
  );
}
