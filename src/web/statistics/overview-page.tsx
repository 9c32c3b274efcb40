import type { ReactNode } from "react";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Page } from "../components/layout.tsx";
import { NoTurns } from "../components/no-turns.tsx";
import { Loaded } from "../components/states.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { totalOf } from "../lib/format.ts";
import { boundsOf } from "../lib/time.ts";
import { useUrlState } from "../lib/url.ts";
import { Agents } from "./agents.tsx";
import { Charts } from "./charts.tsx";
import { Totals } from "./totals.tsx";

export function OverviewPage(): ReactNode {
  const { params } = useUrlState();
  const query = { agent: params.agent, ...boundsOf(params, "7d") };
  const overview = useRoute("GET /v1/stats/overview", { query }, FOLLOWING);
  return (
    <Page title="Overview" lead={params.agent ?? "All agents"} actions={<TimeRange usual="7d" />}>
      <Loaded query={overview}>
        {(data) =>
          totalOf(data.turns) === 0 ? (
            <NoTurns title="No turns in this time" />
          ) : (
            <>
              <Totals overview={data} />
              <Charts overview={data} />
            </>
          )
        }
      </Loaded>
      <Agents />
    </Page>
  );
}
