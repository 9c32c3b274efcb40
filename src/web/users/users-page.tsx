import type { ReactNode } from "react";
import { CsvLink } from "../components/csv-link.tsx";
import { Page } from "../components/layout.tsx";
import { useSorting } from "../components/sorting.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { useSlice } from "../lib/slice.ts";
import { Groups } from "../slices/groups.tsx";
import { TurnFilters } from "../turns/turn-filters.tsx";

export function UsersPage(): ReactNode {
  const [slice, sorting] = [useSlice("7d"), useSorting("cost_usd")];
  const actions = (
    <>
      <TimeRange usual="7d" />
      <CsvLink route="GET /v1/stats/breakdown" query={{ ...slice.query, by: "user_id", ...sorting }} />
    </>
  );
  return (
    <Page title="Users" lead="What each user cost, and how their turns went." actions={actions}>
      <TurnFilters slice={slice} />
      <Groups by="user_id" slice={slice} sorting={sorting} />
    </Page>
  );
}
