import { type ReactNode, useEffect } from "react";
import { FOLLOWING, queryClient, useRoute } from "../api/queries.ts";
import { plural } from "../lib/format.ts";
import { Notice } from "./states.tsx";

const UNDER_WAY_POLL_MS = 1000;

/** Above every page, since any count may be out of date meanwhile. */
export function Rebuilding(): ReactNode {
  const { data } = useRoute(
    "GET /v1/rebuild",
    {},
    { refetchInterval: ({ state }) => (state.data?.outdated_traces ? UNDER_WAY_POLL_MS : FOLLOWING.refetchInterval) },
  );
  const isUnderWay = Boolean(data?.outdated_traces);
  // Some figures are asked for only once a minute, and would stay out of date without the notice.
  useEffect(() => (isUnderWay ? () => void queryClient.invalidateQueries() : undefined), [isUnderWay]);
  return data?.outdated_traces ? (
    <Notice>
      Judging stored turns again: {plural(data.outdated_traces, "trace")} to go. Until then some counts follow the
      earlier version, rules or prices.
    </Notice>
  ) : null;
}
