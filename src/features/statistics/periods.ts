import type { TurnFilter } from "../../api/turn-filter.ts";
import { Refusal } from "../../lib/errors.ts";
import { DAY, HOUR, isoOf } from "../../lib/time.ts";
import type { StatsStore } from "../../storage/span-store.ts";

const MAX_PERIODS = 62;
const GRAINS = [HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];

export interface Timeline {
  from: number;
  to: number;
  grain: number;
  periods: { from: string; to: string }[];
  /** The index of the period that holds this time. */
  placeOf(time: number): number;
}

/** Without `from`, since the day of the first turn; without `to`, until the end of this hour. */
export async function timelineOf(stats: StatsStore, filter: TurnFilter): Promise<Timeline> {
  const to = filter.to?.getTime() ?? (Math.floor(Date.now() / HOUR) + 1) * HOUR;
  const from =
    filter.from?.getTime() ?? (await stats.firstDay({ ...filter, to: new Date(to) })) ?? Math.max(0, to - DAY);
  if (from >= to || from < 0)
    throw new Refusal("invalid", "from must lie between 1970 and to, which is now by default");
  const finest = (to - from) / (MAX_PERIODS - 1);
  const grain = GRAINS.find((size) => size >= finest) ?? Math.ceil(finest / DAY) * DAY;
  const first = from - (from % grain);
  const periods: Timeline["periods"] = [];
  for (let start = first; start < to; start += grain)
    periods.push({ from: isoOf(Math.max(start, from)), to: isoOf(Math.min(start + grain, to)) });
  // Without `to`, turns from a clock that runs ahead count in the last period, since the list shows them too.
  const placeOf = (time: number): number => Math.min(Math.floor((time - first) / grain), periods.length - 1);
  return { from, to, grain, periods, placeOf };
}
