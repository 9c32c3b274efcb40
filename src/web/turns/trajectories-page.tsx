import { keepPreviousData } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useRoute } from "../api/queries.ts";
import { Card, Page } from "../components/layout.tsx";
import { NoTurns } from "../components/no-turns.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { Pager } from "../components/table.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { TrainingData } from "../datasets/training-data.tsx";
import { plural } from "../lib/format.ts";
import { boundsOf } from "../lib/time.ts";
import { useUrlState } from "../lib/url.ts";
import { PARAMETERS, TurnFilters } from "./turn-filters.tsx";
import { TurnTable } from "./turn-table.tsx";

const LIVE_MS = 2000;

export function TrajectoriesPage(): ReactNode {
  const { params, set } = useUrlState();
  const filter = Object.fromEntries(Object.entries(params).filter(([name]) => PARAMETERS.includes(name)));
  const isLive = params.live !== "off" && !filter.cursor;
  // Statistics leave rollouts out, and a count must agree with the list behind it.
  const rollouts = filter.kind || filter.trace_id || filter.run_id || filter.conversation_id ? null : "false";
  const turns = useRoute(
    "GET /v1/trajectories",
    { query: { rollouts, ...filter, ...boundsOf(params, "all") } },
    { refetchInterval: isLive && LIVE_MS, refetchOnWindowFocus: isLive, placeholderData: keepPreviousData },
  );
  const actions = (
    <>
      <button
        type="button"
        className="button"
        title={isLive ? "Pause the updates" : "Follow new turns"}
        onClick={() => set({ live: isLive ? "off" : null }, { replace: true })}
      >
        <span className={`swatch round tone-${isLive ? "ok" : "neutral"}`} /> {isLive ? "Live" : "Paused"}{" "}
        {isLive ? <Pause /> : <Play />}
      </button>
      <TimeRange usual="all" />
      <TrainingData scope={{ agent: params.agent, ...boundsOf(params, "all") }} />
    </>
  );
  return (
    <Page title="Trajectories" lead="One for each turn, newest first." actions={actions}>
      <TurnFilters />
      <Loaded query={turns}>
        {({ items, next_cursor, search_behind = 0 }) => (
          <>
            {search_behind > 0 && (
              <Notice>
                Search is behind: it lacks some text of {plural(search_behind, "trace")}, and may miss their turns.
              </Notice>
            )}
            {items.length === 0 ? (
              <NoTurns title="No turn matches" />
            ) : (
              <Card flush>
                <TurnTable turns={items} />
              </Card>
            )}
            <Pager next={next_cursor} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
