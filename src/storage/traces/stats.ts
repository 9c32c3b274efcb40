import { sql } from "kysely";
import { counterChanges, type Metric, mergeTallies } from "../../analysis/counters.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import type { Engine } from "../engine.ts";
import type { StatsStore } from "../span-store.ts";
import type { GroupedTally as Grouped, Warehouse } from "../warehouse.ts";
import { countedTurns, turnSource } from "./source.ts";
import { turnStore } from "./turns.ts";

type Range = [grain: number, from: number, to: number];

const TURNS_PER_READ = 1000;
const END_OF_TIME = 1e6 * DAY;
const floorTo = (grain: number, time: number): number => Math.floor(time / grain) * grain;
const ceilTo = (grain: number, time: number): number => Math.ceil(time / grain) * grain;

/** The hours that lie wholly inside the filter, as days where `grain` allows and single hours at either end. */
function rangesOf(filter: TurnFilter, grain: number): Range[] {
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
function marginsOf(filter: TurnFilter): { from: Date; to: Date }[] {
  const [from, to] = [filter.from?.getTime() ?? 0, filter.to?.getTime() ?? END_OF_TIME];
  const firstHour = Math.min(ceilTo(HOUR, from), to);
  const lastHour = Math.max(floorTo(HOUR, to), firstHour);
  return [
    { from: new Date(from), to: new Date(firstHour) },
    { from: new Date(lastHour), to: new Date(to) },
  ].filter((margin) => margin.from < margin.to);
}

/** Whether the running sums can answer, which are kept by agent, time and whether a turn is a rollout. */
const isSummed = ({ agent, from, to, rollouts, ...others }: TurnFilter): boolean =>
  Object.values(others).every((value) => value === undefined);

export function statsStore(engine: Engine): StatsStore {
  const { reader, warehouse } = engine;
  const [turns, source] = [turnStore(engine), turnSource(engine)];

  const sums = (metrics: Metric[], filter: TurnFilter, grain: number, by?: "agent" | "start"): Promise<Grouped[]> =>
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
      .where("rollout", "=", Number(filter.rollouts))
      .$if(filter.agent !== undefined, (query) => query.where("agent", "=", filter.agent ?? ""))
      .groupBy(["metric", "name", "label"])
      .$if(by === "agent", (query) => query.select("agent").groupBy("agent"))
      .$if(by === "start", (query) =>
        query.select((eb) => eb("period", "-", eb.parens("period", "%", eb.lit(grain))).as("start")).groupBy("start"),
      )
      .$castTo<Grouped>()
      .execute();

  const countListed: Warehouse["tallies"] = async (metrics, filter, grain, by) => {
    let found: Grouped[] = [];
    let cursor: string | undefined;
    do {
      const page = await turns.list(filter, { limit: TURNS_PER_READ, cursor });
      const counted = counterChanges(page.items, [])
        .filter((counter) => counter.grain === HOUR && metrics.includes(counter.metric))
        .map((counter) => ({ ...counter, start: floorTo(grain, counter.period) }));
      found = mergeTallies([...found, ...counted], (tally) => by && tally[by]);
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
    return found;
  };
  const count = warehouse?.tallies ?? countListed;

  /** What no sum covers is counted from its turns: the parts of hours, or all under a finer filter. */
  async function tallies(
    metrics: Metric[],
    asked: TurnFilter,
    grain = DAY,
    by?: "agent" | "start",
  ): Promise<Grouped[]> {
    const filter = countedTurns(asked);
    if (!isSummed(filter)) return count(metrics, filter, grain, by);
    const margins = marginsOf(filter).map((range) => count(metrics, { ...filter, ...range }, grain, by));
    const found = await Promise.all([sums(metrics, filter, grain, by), ...margins]);
    return mergeTallies(found.flat(), (tally) => by && tally[by]);
  }

  const series: StatsStore["series"] = async (metrics, filter, grain) => {
    const nameless = (await tallies(metrics, filter, grain, "start")).map((tally) => ({ ...tally, name: "" }));
    return mergeTallies(nameless, ({ start }) => start).sort((a, b) => a.start - b.start);
  };

  return {
    totals: tallies,
    series,
    byAgent: (metrics, filter) => tallies(metrics, filter, DAY, "agent"),

    async count(filter) {
      if (!isSummed(filter)) {
        const [row] = await source.rows<{ count: number }>(
          sql`select count(*) as count from ${source.matching([filter])}`,
        );
        return row?.count ?? 0;
      }
      const kinds = filter.rollouts === undefined ? [false, true] : [filter.rollouts];
      const found = await Promise.all(kinds.map((rollouts) => tallies(["turn"], { ...filter, rollouts })));
      return found.flat().reduce((sum, { count }) => sum + count, 0);
    },

    async firstDay(filter) {
      if (isSummed(filter)) return (await series(["turn"], filter, DAY))[0]?.start;
      const [first] = (await turns.list(countedTurns(filter), { limit: 1, order: "oldest" })).items;
      return first && floorTo(DAY, Date.parse(first.started_at));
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
