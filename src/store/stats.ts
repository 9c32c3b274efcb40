import type { SelectQueryBuilder } from "kysely";
import { DAY, HOUR } from "../domain/time.ts";
import type { Metric, Tally } from "../trajectories/counters.ts";
import type { StatsFilter, StatsStore } from "../trajectories/stores.ts";
import type { Engine } from "./engine.ts";
import type { Tables } from "./tables.ts";

type Range = [grain: number, from: number, to: number];

const END_OF_TIME = 1e6 * DAY;
const floorTo = (grain: number, time: number): number => Math.floor(time / grain) * grain;
const ceilTo = (grain: number, time: number): number => Math.ceil(time / grain) * grain;

/** The filter's hours, as whole days where `grain` allows and single hours at either end. */
function rangesOf(filter: StatsFilter, grain: number): Range[] {
  const from = floorTo(HOUR, filter.from?.getTime() ?? 0);
  const to = ceilTo(HOUR, filter.to?.getTime() ?? END_OF_TIME);
  const [firstDay, lastDay] = [ceilTo(DAY, from), floorTo(DAY, to)];
  if (grain < DAY || firstDay >= lastDay) return [[HOUR, from, to]];
  return [
    [HOUR, from, firstDay],
    [DAY, firstDay, lastDay],
    [HOUR, lastDay, to],
  ];
}

export function statsStore({ reader }: Engine): StatsStore {
  const sums = (metrics: Metric[], filter: StatsFilter, grain: number): SelectQueryBuilder<Tables, "counters", Tally> =>
    reader
      .selectFrom("counters")
      .select((eb) => [
        "metric",
        "name",
        "label",
        eb.cast<number>(eb.fn.sum("count"), "bigint").as("count"),
        eb.fn.sum<number>("total").as("total"),
      ])
      .where((eb) =>
        eb.or(
          rangesOf(filter, grain).map(([size, from, to]) =>
            eb.and([
              eb("metric", "in", metrics),
              eb("grain", "=", size),
              eb("period", ">=", from),
              eb("period", "<", to),
            ]),
          ),
        ),
      )
      .where("rollout", "=", Number(filter.rollouts ?? false))
      .$if(filter.agent !== undefined, (query) => query.where("agent", "=", filter.agent ?? ""))
      .groupBy(["metric", "name", "label"])
      .$castTo<Tally>();

  return {
    totals: (metrics, filter) => sums(metrics, filter, DAY).execute(),

    series: (metrics, filter, grain) =>
      sums(metrics, filter, grain)
        .select((eb) => eb("period", "-", eb.parens("period", "%", eb.lit(grain))).as("start"))
        .groupBy("start")
        .orderBy("start")
        .execute(),

    byAgent: (metrics, filter) => sums(metrics, filter, DAY).select("agent").groupBy("agent").execute(),

    async agents() {
      const rows = await reader
        .selectFrom("counters")
        .select("agent")
        .distinct()
        .where("metric", "=", "turn")
        .where("grain", "=", DAY)
        .orderBy("agent")
        .execute();
      return rows.map(({ agent }) => agent);
    },
  };
}
