import type { ReactNode } from "react";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Page } from "../components/layout.tsx";
import { NoTurns } from "../components/no-turns.tsx";
import { Loaded } from "../components/states.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { WorstFindings } from "../findings/worst-findings.tsx";
import { totalOf } from "../lib/format.ts";
import { useAgentSlice } from "../lib/slice.ts";
import { Agents } from "./agents.tsx";
import { Charts } from "./charts.tsx";
import { Totals } from "./totals.tsx";

export function OverviewPage(): ReactNode {
  const slice = useAgentSlice("7d");
  const { query } = slice;
  const overview = useRoute("GET /v1/stats/overview", { query }, FOLLOWING);
  return (
    <Page title="Overview" lead={query.agent ?? "All agents"} actions={<TimeRange usual="7d" />}>
      <Loaded query={overview}>
        {(data) =>
          totalOf(data.turns) === 0 ? (
            <NoTurns title="No turns in this time" />
          ) : (
            <>
              <WorstFindings slice={slice} />
              <Totals overview={data} slice={slice} />
              <Charts overview={data} slice={slice} />
            </>
          )
        }
      </Loaded>
      <Agents />
    </Page>
  );
}
