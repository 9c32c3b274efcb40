import type { EvidenceLink, Lesson } from "../../../api/lessons.ts";
import { isoOf } from "../../../lib/time.ts";
import { LESSON_STATUSES, type LessonStatus } from "../../../model/memory.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import { type AgentCounts, LESSON_SEARCH } from "../../../storage/memory-tables.ts";
import { type Page, type PageRequest, pageOf } from "../../../storage/pages.ts";
import { idsOf } from "../lesson.ts";
import { RankerReader } from "./rankers.ts";
import { type LessonRow, lessonScope, type Match, matchesOf } from "./search.ts";
import { rarestOf } from "./vocabulary.ts";

type LessonFilter = Pick<Lesson, "agent"> & Partial<Pick<Lesson, "status" | "kind" | "name">>;

interface Search {
  agents: string[];
  among: "served" | "all";
  words: string[];
  limit: number;
}

const lessonOf = ({ key, ...row }: LessonRow): Lesson => ({ ...row, created_at: isoOf(row.created_at) });

export class LessonReader {
  protected readonly engine: Engine;
  protected readonly db: Db;
  /** A set of lessons may hold a ranker, which is read in the same transaction. */
  readonly rankers: RankerReader;

  constructor(engine: Engine, db: Db) {
    this.engine = engine;
    this.db = db;
    this.rankers = new RankerReader(db);
  }

  #rows(column: "id" | "key", values: (string | number)[]): Promise<LessonRow[]> {
    return inBatches(values, (batch) => this.db.selectFrom("lessons").selectAll().where(column, "in", batch));
  }

  /** Oldest first. Ids that name none are left out. */
  async get(ids: string[]): Promise<Lesson[]> {
    return (await this.#rows("id", [...new Set(ids)])).sort((a, b) => a.key - b.key).map(lessonOf);
  }

  /** Those of the ids whose lessons have been erased. */
  async missing(ids: Set<string>): Promise<Set<string>> {
    const found = this.db.selectFrom("lessons").select("id");
    return ids.difference(new Set(idsOf(await inBatches([...ids], (batch) => found.where("id", "in", batch)))));
  }

  list({ agent, status, kind, name }: LessonFilter, page: PageRequest): Promise<Page<Lesson>> {
    const lessons = this.db.selectFrom("lessons").selectAll();
    return pageOf(
      lessons.where((eb) => eb.and({ agent, status, kind, name })),
      page,
      lessonOf,
    );
  }

  async totals(agent: string): Promise<Record<LessonStatus, number>> {
    const rows = await this.db
      .selectFrom("lessons")
      .select((eb) => ["status", eb.fn.countAll<number>().as("count")])
      .where("agent", "=", agent)
      .groupBy("status")
      .execute();
    const totals = LESSON_STATUSES.map((status) => [status, rows.find((row) => row.status === status)?.count ?? 0]);
    return Object.fromEntries(totals);
  }

  /** Lessons with any of the words, best first. */
  async search({ agents, among, words, limit }: Search): Promise<Match<Lesson>[]> {
    const served = among === "all" ? [true, false] : [true];
    const scopes = agents.flatMap((agent) => served.map((isServed) => lessonScope(agent, isServed)));
    const query = { scopes, words: await rarestOf(this.db, agents, words), limit };
    const hits = await this.engine.rankedIndex(LESSON_SEARCH).search(this.db, query);
    const matches = await matchesOf(hits, (keys) => this.#rows("key", keys), lessonOf);
    // A rollback may have come between the two reads.
    return matches.filter(({ item }) => among === "all" || item.status === "served");
  }

  /** The agents' served skills, by name. */
  async skillNames(agents: string[], limit: number): Promise<string[]> {
    const rows = await this.db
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
  }

  /** Each lesson's, oldest first. */
  async evidence(ids: string[]): Promise<EvidenceLink[]> {
    const rows = await inBatches(ids, (batch) =>
      this.db.selectFrom("lesson_evidence").selectAll().where("lesson_id", "in", batch).orderBy("at"),
    );
    return rows.map(({ lesson_id, ...link }) => ({ ...link, is_source: link.is_source === 1, at: isoOf(link.at) }));
  }

  /** The oldest lesson that has this evidence. */
  async citing(evidenceId: string): Promise<Lesson | undefined> {
    const links = await this.db
      .selectFrom("lesson_evidence")
      .select("lesson_id")
      .where("id", "=", evidenceId)
      .execute();
    return (await this.get(links.map(({ lesson_id }) => lesson_id)))[0];
  }

  async evidenceCounts(ids: string[]): Promise<Map<string, number>> {
    const rows = await inBatches(ids, (batch) =>
      this.db
        .selectFrom("lesson_evidence")
        .select((eb) => ["lesson_id", eb.fn.countAll<number>().as("count")])
        .where("lesson_id", "in", batch)
        .groupBy("lesson_id"),
    );
    return new Map(rows.map(({ lesson_id, count }) => [lesson_id, count]));
  }

  counts(ids: string[]): Promise<AgentCounts[]> {
    return inBatches(ids, (batch) =>
      this.db.selectFrom("lesson_counts").selectAll().where("lesson_id", "in", batch).orderBy("agent"),
    );
  }

  /** Of the agent's served lessons, those with at least this many harmful turns. */
  async harmful(agent: string, least: number): Promise<Lesson[]> {
    const rows = await this.db
      .selectFrom("lesson_counts")
      .innerJoin("lessons", "lessons.id", "lesson_counts.lesson_id")
      .select("lessons.id")
      .where("lessons.agent", "=", agent)
      .where("status", "=", "served")
      .groupBy("lessons.id")
      .having((eb) => eb.fn.sum("harmful"), ">=", least)
      .execute();
    return this.get(idsOf(rows));
  }

  /** The ids of the lessons that a release holds. */
  async idsIn(digest: string | null): Promise<string[]> {
    if (digest === null) return [];
    const row = await this.db.selectFrom("lesson_sets").selectAll().where("digest", "=", digest).executeTakeFirst();
    return JSON.parse(row?.lesson_ids ?? "[]");
  }
}
