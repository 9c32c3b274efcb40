import type { ReactNode } from "react";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { Page } from "../components/layout.tsx";
import { Listing } from "../components/listing.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { useSlice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { TurnFilters } from "../turns/turn-filters.tsx";
import { FindingTable } from "./finding-table.tsx";

const RANKING = "By turns. A false claim of success counts 10, a repeated call 3 and a cut-off answer 2.";

export function FindingsPage(): ReactNode {
  const [{ cursor }, slice] = [useUrlState().params, useSlice("7d")];
  const findings = useRoute("GET /v1/findings", { query: { ...slice.query, cursor } }, FOLLOWING_SLOWLY);
  const actions = (
    <>
      <TimeRange usual="7d" />
      <CsvLink route="GET /v1/findings" query={slice.query} />
    </>
  );
  return (
    <Page title="Findings" lead="What is going wrong, worst first." actions={actions}>
      <TurnFilters slice={slice} />
      <Listing query={findings} noun="finding" hint={RANKING} empty="No findings in these turns">
        {(rows) => <FindingTable findings={rows} slice={slice} />}
      </Listing>
    </Page>
  );
}
