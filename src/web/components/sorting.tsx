import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useUrlState } from "../lib/url.ts";
import { type Choices, Options } from "./form.tsx";

/** As the API takes it, and as it stands in the URL. */
export interface Sorting {
  sort: string;
  order: "asc" | "desc";
}

export function useSorting(usual: string): Sorting {
  const { sort = usual, order } = useUrlState().params;
  return { sort, order: order === "asc" ? "asc" : "desc" };
}

/** A column's header, which puts its greatest values first, and at a second press its least. */
export function SortLink({ by, now, children }: { by: string; now: Sorting; children: ReactNode }): ReactNode {
  const { linkWith } = useUrlState();
  const Arrow = now.order === "asc" ? ArrowUp : ArrowDown;
  const order = now.sort === by && now.order === "desc" ? "asc" : null;
  return (
    <Link className="quiet sort-link" to={linkWith({ sort: by, order })} preventScrollReset>
      {now.sort === by && <Arrow />}
      {children}
    </Link>
  );
}

/** For a phone, where a table has no headers. */
export function SortSelect({ choices, now }: { choices: Choices; now: Sorting }): ReactNode {
  const { set } = useUrlState();
  const orders: Choices = [
    ["desc", "Highest first"],
    ["asc", "Lowest first"],
  ];
  return (
    <div className="row sort-select">
      <select aria-label="Sort by" value={now.sort} onChange={({ target }) => set({ sort: target.value })}>
        <Options of={choices} />
      </select>
      <select aria-label="Order" value={now.order} onChange={({ target }) => set({ order: target.value })}>
        <Options of={orders} />
      </select>
    </div>
  );
}
