import type { SelectQueryBuilder } from "kysely";
import { type Counter, counterChanges, type Metric, mergeTallies, type Tally } from "../../analysis/counters.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import type { Engine } from "../engine.ts";
import type { StatsFilter, StatsStore } from "../span-store.ts";
import type { Tables } from "../tables.ts";
import { turnStore } from "./turns.ts";

type Range = [grain: number, from: number, to: number];

const TURNS_PER_READ = 1000;
const END_OF_TIME = 1e6 * DAY;
const floorTo = (grain: number, time: number): number => Math.floor(time / grain) * grain;
const ceilTo = (grain: number, time: number): number => Math.ceil(time / grain) * grain;

/** The hours that lie wholly inside the filter, as days where `grain` allows and single hours at either end. */
function rangesOf(filter: StatsFilter, grain: number): Range[] {
  const from = ceilTo(HOUR, filter.from?.getTime() ?? 0);
  const to = floorTo(HOUR, filter.to?.getTime() ?? END_OF_TIME);
  const [firstDay, lastDay] = [ceilTo(DAY, from), floorTo(DAY, to)];
  if (grain < DAY || firstDay >= lastDay) return [[HOUR, from, to]];
  return [
    [HOUR, from, firstDay],
    [DAY, firstDay, lastDay],
    [HOUR, lastDay, to],
  ];
}

/** What the filter covers of the hours at its ends: under two hours, however long it is. */
function marginsOf(filter: StatsFilter): { from: Date; to: Date }[] {
  const [from, to] = [filter.from?.getTime() ?? 0, filter.to?.getTime() ?? END_OF_TIME];
  const firstHour = Math.min(ceilTo(HOUR, from), to);
  const lastHour = Math.max(floorTo(HOUR, to), firstHour);
  return [
    { from: new Date(from), to: new Date(firstHour) },
    { from: new Date(lastHour), to: new Date(to) },
  ].filter((margin) => margin.from < margin.to);
}

export function statsStore(engine: Engine): StatsStore {
  const { reader } = engine;
  const turns = turnStore(engine);

  /** No sum is finer than an hour, so the margins are counted from the very list of their turns. */
  async function inMargins(metrics: Metric[], filter: StatsFilter): Promise<Counter[]> {
    const { agent, rollouts = false } = filter;
    const counted: Counter[][] = [];
    for (const margin of marginsOf(filter)) {
      let cursor: string | undefined;
      do {
        const page = await turns.list({ agent, rollouts, ...margin }, { limit: TURNS_PER_READ, cursor });
        counted.push(
          counterChanges(page.items, []).filter(({ grain, metric }) => grain === HOUR && metrics.includes(metric)),
        );
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
    }
    return counted.flat();
  }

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
    async totals(metrics, filter) {
      const [whole, margins] = await Promise.all([sums(metrics, filter, DAY).execute(), inMargins(metrics, filter)]);
      return mergeTallies([...whole, ...margins]);
    },

    async series(metrics, filter, grain) {
      const [whole, margins] = await Promise.all([
        sums(metrics, filter, grain)
          .select((eb) => eb("period", "-", eb.parens("period", "%", eb.lit(grain))).as("start"))
          .groupBy("start")
          .execute(),
        inMargins(metrics, filter),
      ]);
      const placed = margins.map((counter) => ({ ...counter, start: floorTo(grain, counter.period) }));
      return mergeTallies([...whole, ...placed], ({ start }) => start).sort((a, b) => a.start - b.start);
    },

    async byAgent(metrics, filter) {
      const [whole, margins] = await Promise.all([
        sums(metrics, filter, DAY).select("agent").groupBy("agent").execute(),
        inMargins(metrics, filter),
      ]);
      return mergeTallies([...whole, ...margins], ({ agent }) => agent);
    },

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
