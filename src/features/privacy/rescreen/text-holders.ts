// The tables that hold people's words, besides spans and tasks, and how each is masked.
import { type RawBuilder, sql } from "kysely";
import type { Treatment } from "../../../model/content-policy.ts";
import { maskerOf, maskFeedback } from "../../../model/masks.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { LESSON_SEARCH, MEMORY_SEARCH } from "../../../storage/memory-tables.ts";
import type { Tables } from "../../../storage/tables.ts";
import { fingerprintOf, indexLessons, indexMemories, type LessonRow, type MemoryRow } from "../../memory/index.ts";

export type Row = Record<string, string | number | null>;

export interface Holder {
  table: keyof Tables;
  /** The columns that tell one row from another. */
  key: string[];
  agent?: RawBuilder<unknown>;
  /** What its columns of text become. */
  masked(row: Row, treatment: Treatment): Row;
  /** Runs in the commit that changed the row. */
  reindex?(engine: Engine, tx: Db, row: Row): Promise<void>;
}

const inText =
  (...columns: string[]): Holder["masked"] =>
  (row, treatment) =>
    maskerOf(treatment)(Object.fromEntries(columns.map((column) => [column, row[column] ?? null])));

const inJson =
  (column: string, mask = <T>(value: T, treatment: Treatment): T => maskerOf(treatment)(value)): Holder["masked"] =>
  (row, treatment) => ({
    [column]: row[column] ? JSON.stringify(mask(JSON.parse(String(row[column])), treatment)) : null,
  });

export const FEEDBACK: Holder = {
  table: "feedback",
  key: ["key"],
  agent: sql`coalesce(feedback.agent, (select min(reached.agent) from traces, turns as reached
    where traces.trace_id = substr(feedback.turn_id, 1, 32) and reached.trace_key = traces.key and reached.id = feedback.turn_id))`,
  masked: ({ detail }, treatment) => ({ detail: JSON.stringify(maskFeedback(JSON.parse(String(detail)), treatment)) }),
};

export const MEMORIES: Holder = {
  table: "memories",
  key: ["key"],
  masked(row, treatment) {
    const { content } = maskerOf(treatment)({ content: String(row.content) });
    return { content, fingerprint: fingerprintOf(content) };
  },
  async reindex(engine, tx, row) {
    await engine.rankedIndex(MEMORY_SEARCH).remove(tx, [Number(row.key)]);
    await indexMemories(engine, tx, [row as unknown as MemoryRow]);
  },
};

export const LESSONS: Holder = {
  table: "lessons",
  key: ["key"],
  masked: inText("situation", "content"),
  async reindex(engine, tx, row) {
    await engine.rankedIndex(LESSON_SEARCH).remove(tx, [Number(row.key)]);
    await indexLessons(engine, tx, [row as unknown as LessonRow]);
  },
};

/** A release is known by a digest of its prompt, which therefore stays. */
const inNote = <T>(proposal: T, treatment: Treatment): T => ({
  ...proposal,
  ...maskerOf(treatment)({ note: (proposal as { note: string | null }).note }),
});

export const OTHERS: Holder[] = [
  {
    table: "rollouts",
    key: ["key"],
    masked: (...given) => ({
      ...inJson("request")(...given),
      ...inJson("report")(...given),
      ...inText("reason")(...given),
    }),
  },
  {
    table: "releases",
    key: ["key"],
    masked: (...given) => ({ ...inJson("proposal", inNote)(...given), ...inJson("decision")(...given) }),
  },
  {
    table: "loop_storage",
    key: ["kind", "owner", "name"],
    agent: sql`coalesce((select agent from cycles where cycles.id = loop_storage.owner), owner)`,
    masked: inJson("value"),
  },
  { table: "verdicts", key: ["key"], agent: sql`null`, masked: inJson("finding") },
  { table: "alerts", key: ["id"], agent: sql`null`, masked: inJson("alert") },
];
