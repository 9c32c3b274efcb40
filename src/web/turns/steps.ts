// Reads a turn's steps a page at a time.
import { keepPreviousData, type UseInfiniteQueryResult, useInfiniteQuery } from "@tanstack/react-query";
import type { QueryOf } from "../../api/client.ts";
import { stepCountOf } from "../../api/turn-steps.ts";
import type { Step, StepPage } from "../../api/turns.ts";
import { api } from "../api/client.ts";

export const STEPS = "GET /v1/trajectories/:id/steps";

const POLL_MS = 5000;
const POLL_MS_PER_STEP = 0.25;

export type StepFilter = QueryOf<typeof STEPS>;
/** Its data is the first page, with the steps of all that were read. */
export type StepPages = UseInfiniteQueryResult<StepPage>;

/** A running turn sends its top span last. Each page costs the service the whole turn, so a long one is asked less often. */
export const pollWhileIncomplete = (
  page: Pick<StepPage, "complete" | "totals"> | undefined,
  pages = 1,
): number | false => page?.complete === false && pages * Math.max(POLL_MS, stepCountOf(page.totals) * POLL_MS_PER_STEP);

function joined({ pages }: { pages: StepPage[] }): StepPage {
  // A step can come twice while its turn grows.
  const steps = new Map<string, Step>(pages.flatMap(({ items }) => items.map((step) => [step.key, step] as const)));
  return { ...(pages[0] as StepPage), items: [...steps.values()] };
}

/** With `keepsLast`, the steps of the last filter stay until those of a new one have come. */
export const useSteps = (id: string, filter: StepFilter, { keepsLast = false } = {}): StepPages =>
  useInfiniteQuery({
    queryKey: [STEPS, id, filter],
    queryFn: ({ pageParam: cursor, signal }) =>
      api.call(STEPS, { params: { id }, query: { ...filter, cursor, turn: cursor ? null : filter.turn }, signal }),
    initialPageParam: null as string | null,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    select: joined,
    placeholderData: keepsLast ? keepPreviousData : undefined,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state: { data } }) => pollWhileIncomplete(data?.pages[0], data?.pages.length),
  });

/** What the page's address asks of the steps. */
export const filterIn = ({ q, only, order }: Record<string, string | undefined>): StepFilter => ({
  q,
  outcome: only,
  order,
});
