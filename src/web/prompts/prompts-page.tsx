import type { ReactNode } from "react";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { Page } from "../components/layout.tsx";
import { Listing } from "../components/listing.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { useSlice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { TurnFilters } from "../turns/turn-filters.tsx";
import { VersionTable } from "./version-table.tsx";

export function PromptsPage(): ReactNode {
  const [{ cursor }, slice] = [useUrlState().params, useSlice("all")];
  const versions = useRoute("GET /v1/prompts", { query: { ...slice.query, cursor } }, FOLLOWING_SLOWLY);
  const actions = (
    <>
      <TimeRange usual="all" />
      <CsvLink route="GET /v1/prompts" query={slice.query} />
    </>
  );
  return (
    <Page title="Prompts" lead="Each system prompt that an agent ran, newest first." actions={actions}>
      <TurnFilters slice={slice} />
      <Listing query={versions} noun="version" empty="No turn here has a system prompt" pages={["Newest", "Older"]}>
        {(rows) => <VersionTable versions={rows} slice={slice} />}
      </Listing>
    </Page>
  );
}
