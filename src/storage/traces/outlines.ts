import { type Expression, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import type { Section } from "../../analysis/outline.ts";
import { HOUR } from "../../lib/time.ts";
import type { Engine } from "../engine.ts";
import type { Tables } from "../tables.ts";

/** Milliseconds since 1970, both ends included. */
export interface Period {
  from: number;
  to: number;
}

export interface OutlineFilter extends Period {
  agent: string | null;
  service: string;
  operation?: string;
  outcome?: string;
  onlyErrors: boolean;
  minDurationMs: number;
}

/** `agent` is that of a bound key, or null for all. */
export interface OutlineStore {
  /** In the database's order of names. */
  services(agent: string | null, limit: number): Promise<string[]>;
  /** The span names in a service's newest sections, with repeats. */
  operations(agent: string | null, service: string, sections: number): Promise<string[]>;
  /**
   * Traces that may match, newest first: at most `limits.found`, out of the service's newest `limits.scanned` sections.
   * `isPartial` says that a limit left some of the period unseen.
   */
  candidates(
    filter: OutlineFilter,
    limits: { scanned: number; found: number },
  ): Promise<{ traceIds: string[]; isPartial: boolean }>;
  /** The sections that another service called, with those that are alike counted as one row. */
  called(agent: string | null, period: Period): Promise<(Pick<Section, "service" | "callers"> & { count: number })[]>;
}

type Sections = SelectQueryBuilder<Tables, "trace_sections", object>;

export const sectionRows = (trace_key: number, { outline }: { outline: Section[] }): Tables["trace_sections"][] =>
  outline.map((section, position) => ({
    service: section.service,
    first_start: section.firstStart,
    trace_key,
    position,
    agent: section.agent,
    last_start: section.lastStart,
    longest_ms: section.longestMs,
    has_error: Number(section.hasError),
    operations: JSON.stringify(section.operations),
    callers: section.callers.length > 0 ? JSON.stringify(section.callers) : null,
  }));

/** A section lies within one hour, so none that began before the period's first hour reaches into it. */
const during = (sections: Sections, { from, to }: Period, horizon = 0): Sections =>
  sections
    .where("first_start", ">=", Math.max(from - (from % HOUR), horizon))
    .where("first_start", "<=", to)
    .where("last_start", ">=", from);

/** Looks for either half of a [name, outcome] pair, or both, in the JSON. */
function holdsPair({ operation, outcome }: OutlineFilter): Expression<SqlBool> {
  const name = operation === undefined ? "" : `[${JSON.stringify(operation)}`;
  const ending = outcome === undefined ? "" : `${JSON.stringify(outcome)}]`;
  return sql`operations like ${`%${`${name},${ending}`.replace(/[!%_]/g, "!$&")}%`} escape '!'`;
}

export function outlineStore({ reader }: Engine): OutlineStore {
  const seenBy = (agent: string | null): Sections => {
    const all = reader.selectFrom("trace_sections");
    return agent === null ? all : all.where("agent", "=", agent);
  };
  const newest = (agent: string | null, service: string): Sections =>
    seenBy(agent).where("service", "=", service).orderBy("first_start", "desc");

  return {
    async services(agent, limit) {
      // Steps from one name to the next along the index, where DISTINCT would read every row.
      const least = seenBy(agent).select((eb) => eb.fn.min("service").as("service"));
      const { rows } = await sql<{ name: string }>`with recursive names(name) as (
          select ${least}
          union all
          select ${least.where("service", ">", sql.ref<string>("names.name"))} from names where name is not null
        ) select name from names where name is not null limit ${limit}`.execute(reader);
      return rows.map(({ name }) => name);
    },

    async operations(agent, service, sections) {
      const recent = newest(agent, service).select("operations").limit(sections).as("recent");
      const rows = await reader.selectFrom(recent).select("operations").distinct().execute();
      return rows.flatMap((row) => (JSON.parse(row.operations) as Section["operations"]).map(([name]) => name));
    },

    async candidates(filter, { scanned, found }) {
      const ofService = newest(filter.agent, filter.service);
      const horizon = await during(ofService, filter).select("first_start").limit(1).offset(scanned).executeTakeFirst();
      const rows = await during(ofService, filter, horizon?.first_start)
        .select((eb) => eb.selectFrom("traces").select("trace_id").whereRef("key", "=", "trace_key").as("trace_id"))
        .$narrowType<{ trace_id: string }>()
        .where("longest_ms", ">=", filter.minDurationMs)
        .where("has_error", ">=", Number(filter.onlyErrors))
        .where(holdsPair(filter))
        .limit(found + 1)
        .execute();
      return {
        traceIds: [...new Set(rows.slice(0, found).map(({ trace_id }) => trace_id))],
        isPartial: horizon !== undefined || rows.length > found,
      };
    },

    async called(agent, period) {
      const rows = await during(seenBy(null), period)
        .select((eb) => ["service", "callers", eb.fn.countAll().as("count")])
        .where("callers", "is not", null)
        // Hidden behind an expression, the agent's index cannot be chosen over the far narrower one of callers.
        .$if(agent !== null, (query) => query.where(sql`agent || ''`, "=", agent))
        .$narrowType<{ callers: string }>()
        .groupBy(["callers", "service"])
        .execute();
      return rows.map(({ service, callers, count }) => ({
        service,
        callers: JSON.parse(callers),
        count: Number(count),
      }));
    },
  };
}
