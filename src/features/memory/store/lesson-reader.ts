import { isoOf } from "../../../lib/time.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import { LESSON_SEARCH } from "../../../storage/memory-tables.ts";
import { pageOf } from "../../../storage/pages.ts";
import { LESSON_STATUSES, type Lesson, type LessonStatus } from "../lesson.ts";
import type { LessonReader } from "../stores.ts";
import { matchesOf } from "./rows.ts";
import { type LessonRow, lessonScope } from "./search.ts";
import { rarestOf } from "./vocabulary.ts";

const lessonOf = ({ key, ...row }: LessonRow): Lesson => ({ ...row, created_at: isoOf(row.created_at) });

export function lessonReader(engine: Engine, db: Db): LessonReader {
  const lessons = db.selectFrom("lessons").selectAll();
  return {
    async get(ids) {
      const rows = await inBatches([...new Set(ids)], (batch) => lessons.where("id", "in", batch).execute());
      return rows.sort((a, b) => a.key - b.key).map(lessonOf);
    },
    async missing(ids) {
      const rows = await inBatches(ids, (batch) =>
        db.selectFrom("lessons").select("id").where("id", "in", batch).execute(),
      );
      return [...new Set(ids).difference(new Set(rows.map(({ id }) => id)))];
    },
    list: ({ agent, status, kind, name }, page) =>
      pageOf(
        lessons.where((eb) => eb.and({ agent, status, kind, name })),
        page,
        lessonOf,
      ),
    async totals(agent) {
      const rows = await db
        .selectFrom("lessons")
        .select((eb) => ["status", eb.fn.countAll<number>().as("count")])
        .where("agent", "=", agent)
        .groupBy("status")
        .execute();
      const totals = LESSON_STATUSES.map((status) => [status, rows.find((row) => row.status === status)?.count ?? 0]);
      return Object.fromEntries(totals) as Record<LessonStatus, number>;
    },
    async search({ agents, among, words, limit }) {
      const scopes = agents.flatMap((agent) => [
        lessonScope(agent, true),
        ...(among === "all" ? [lessonScope(agent, false)] : []),
      ]);
      const hits = await engine
        .rankedIndex(LESSON_SEARCH)
        .search(db, { scopes, words: await rarestOf(db, agents, words), limit });
      const fetch = (keys: number[]): Promise<LessonRow[]> =>
        inBatches(keys, (batch) => lessons.where("key", "in", batch).execute());
      // A rollback may have come between the two reads.
      return (await matchesOf(hits, fetch, lessonOf)).filter(({ item }) => among === "all" || item.status === "served");
    },
    async skillNames(agents, limit) {
      const rows = await db
        .selectFrom("lessons")
        .select("name")
        .distinct()
        .where("agent", "in", agents)
        .where("status", "=", "served")
        .where("name", ">", "")
        .orderBy("name")
        .limit(limit)
        .execute();
      return rows.flatMap(({ name }) => name ?? []);
    },
    async evidence(ids) {
      const rows = await inBatches(ids, (batch) =>
        db.selectFrom("lesson_evidence").selectAll().where("lesson_id", "in", batch).orderBy("at").execute(),
      );
      const byLesson = [...Map.groupBy(rows, ({ lesson_id }) => lesson_id)];
      return new Map(
        byLesson.map(([id, links]) => [
          id,
          links.map(({ lesson_id, ...link }) => ({ ...link, is_source: link.is_source === 1, at: isoOf(link.at) })),
        ]),
      );
    },
    async citing(evidenceId) {
      const cited = db.selectFrom("lesson_evidence").select("lesson_id").where("lesson_evidence.id", "=", evidenceId);
      return (await lessons.where("id", "in", cited).orderBy("key").execute()).map(lessonOf);
    },
    async evidenceCounts(ids) {
      const rows = await inBatches(ids, (batch) =>
        db
          .selectFrom("lesson_evidence")
          .select((eb) => ["lesson_id", eb.fn.countAll<number>().as("count")])
          .where("lesson_id", "in", batch)
          .groupBy("lesson_id")
          .execute(),
      );
      return new Map(rows.map(({ lesson_id, count }) => [lesson_id, count]));
    },
    counts: (ids) =>
      inBatches(ids, (batch) =>
        db.selectFrom("lesson_counts").selectAll().where("lesson_id", "in", batch).orderBy("agent").execute(),
      ),
    async harmfulIds(agent, least) {
      const rows = await db
        .selectFrom("lesson_counts")
        .innerJoin("lessons", "lessons.id", "lesson_counts.lesson_id")
        .select("lessons.id")
        .where("lessons.agent", "=", agent)
        .where("status", "=", "served")
        .groupBy("lessons.id")
        .having((eb) => eb.fn.sum("harmful"), ">=", least)
        .execute();
      return rows.map(({ id }) => id);
    },
    async set(digest) {
      if (digest === null) return [];
      const row = await db.selectFrom("lesson_sets").selectAll().where("digest", "=", digest).executeTakeFirst();
      return JSON.parse(row?.lesson_ids ?? "[]");
    },
  };
}
