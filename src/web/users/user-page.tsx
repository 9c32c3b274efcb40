import type { ReactNode } from "react";
import { Link } from "react-router";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { Card, Page } from "../components/layout.tsx";
import { useSorting } from "../components/sorting.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { ConversationList } from "../conversations/conversation-list.tsx";
import { WorstFindings } from "../findings/worst-findings.tsx";
import { totalOf } from "../lib/format.ts";
import { useSlice } from "../lib/slice.ts";
import { Totals } from "../statistics/totals.tsx";
import { FilterChips } from "../turns/turn-filters.tsx";

export function UserPage({ id }: { id: string }): ReactNode {
  const [everyone, sorting] = [useSlice("all"), useSorting("last_at")];
  const slice = everyone.narrowed({ user_id: id });
  const overview = useRoute("GET /v1/stats/overview", { query: slice.query }, FOLLOWING_SLOWLY);
  const actions = (
    <>
      <FilterChips except={["agent", "user_id"]} />
      <Link className="button" to={slice.turns()}>
        Their turns
      </Link>
      <TimeRange usual="all" />
      <CsvLink route="GET /v1/conversations" query={{ ...slice.query, ...sorting }} />
    </>
  );
  return (
    <Page title={id} parent={{ label: "Users", to: everyone.linkTo("/users") }} actions={actions}>
      <Loaded query={overview}>
        {(data) =>
          totalOf(data.turns) === 0 ? (
            <Card flush>
              <Empty title="No turns of this user in this time" />
            </Card>
          ) : (
            <>
              <Totals overview={data} slice={slice} />
              <WorstFindings slice={slice} />
              <ConversationList slice={slice} sorting={sorting} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
