import { keepPreviousData } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useRoute } from "../api/queries.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { Page } from "../components/layout.tsx";
import { Listing } from "../components/listing.tsx";
import { ReviewButton } from "../components/review-button.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { TrainingData } from "../datasets/training-data.tsx";
import { useSlice } from "../lib/slice.ts";
import { boundsOf } from "../lib/time.ts";
import { useUrlState } from "../lib/url.ts";
import { TurnFilters } from "./turn-filters.tsx";
import { TurnTable } from "./turn-table.tsx";

const LIVE_MS = 2000;

export function TrajectoriesPage(): ReactNode {
  const { params, set } = useUrlState();
  const slice = useSlice("all");
  const { query: filter } = slice;
  const isLive = params.live !== "off" && !params.cursor;
  // Statistics leave rollouts out, and a count must agree with the list behind it.
  const rollouts = filter.kind || filter.trace_id || filter.run_id || filter.conversation_id ? null : "false";
  const query = { rollouts, ...filter, limit: params.limit, cursor: params.cursor };
  const turns = useRoute(
    "GET /v1/trajectories",
    { query },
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
      <ReviewButton slice={slice} />
      <CsvLink route="GET /v1/trajectories" query={query} />
      <TrainingData scope={{ agent: params.agent, ...boundsOf(params, "all") }} />
    </>
  );
  return (
    <Page title="Trajectories" lead="One for each turn, newest first." actions={actions}>
      <TurnFilters slice={slice} />
      <Listing query={turns} noun="turn" empty="No turn matches" pages={["Newest", "Older"]}>
        {(items) => <TurnTable turns={items} />}
      </Listing>
    </Page>
  );
}
