import type { ReactNode } from "react";
import { formatCount, plural } from "../lib/format.ts";
import type { StepPages } from "./steps.ts";

export function MoreSteps({ pages }: { pages: StepPages }): ReactNode {
  const { data, hasNextPage, isFetchingNextPage, fetchNextPage } = pages;
  if (!data || !hasNextPage) return null;
  return (
    <button
      type="button"
      className="button more"
      aria-busy={isFetchingNextPage}
      onClick={() => isFetchingNextPage || fetchNextPage()}
    >
      {isFetchingNextPage ? "Loading…" : "Show more"}
      <span className="muted">
        {formatCount(data.items.length)} of {plural(data.total, "step")}
      </span>
    </button>
  );
}
