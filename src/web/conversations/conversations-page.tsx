import type { ReactNode } from "react";
import { CsvLink } from "../components/csv-link.tsx";
import { Page } from "../components/layout.tsx";
import { useSorting } from "../components/sorting.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { useSlice } from "../lib/slice.ts";
import { TurnFilters } from "../turns/turn-filters.tsx";
import { ConversationList } from "./conversation-list.tsx";

export function ConversationsPage(): ReactNode {
  const [slice, sorting] = [useSlice("7d"), useSorting("last_at")];
  const actions = (
    <>
      <TimeRange usual="7d" />
      <CsvLink route="GET /v1/conversations" query={{ ...slice.query, ...sorting }} />
    </>
  );
  return (
    <Page title="Conversations" lead="The figures are those of the turns that match." actions={actions}>
      <TurnFilters slice={slice} />
      <ConversationList slice={slice} sorting={sorting} />
    </Page>
  );
}
