// Masks the stored text that is not in spans.
import { isDeepStrictEqual } from "node:util";
import { type RawBuilder, sql } from "kysely";
import type { Applied } from "../../../api/privacy.ts";
import type { StoredTask } from "../../../api/tasks.ts";
import type { Treatment } from "../../../model/content-policy.ts";
import { maskerOf } from "../../../model/masks.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { identityOf, taskStore } from "../../tasks/index.ts";
import { FEEDBACK, type Holder, LESSONS, MEMORIES, OTHERS, type Row } from "./text-holders.ts";

/** Undefined leaves the agent's records as they are. The agent of some feedback is not known. */
export type TreatmentOf = (agent: string | null) => Treatment | undefined;

const PAGE = 200;

async function* rowsOf(db: Db, { table, key, agent = sql`agent` }: Holder): AsyncGenerator<Row> {
  const columns = sql.join(key.map((column) => sql.ref(column)));
  for (let last: Row | undefined, isDone = false; !isDone; ) {
    const after = last ? sql`where (${columns}) > (${sql.join(key.map((column) => last?.[column]))})` : sql``;
    // A cycle's plan holds all its tasks.
    const limit = table === "loop_storage" ? 10 : PAGE;
    const { rows } = await sql<Row>`select *, ${agent} as whose from ${sql.table(table)} ${after}
      order by ${columns} limit ${limit}`.execute(db);
    yield* rows;
    [last, isDone] = [rows.at(-1), rows.length < limit];
  }
}

/** A row that was changed since it was read was screened by whoever changed it. */
async function update(engine: Engine, holder: Holder, row: Row, changes: Row): Promise<void> {
  const equal = (values: Row, columns: string[]): RawBuilder<unknown>[] =>
    columns.map((column) => sql`${sql.ref(column)} = ${values[column]}`);
  const columns = Object.keys(changes);
  await engine.writer.transaction().execute(async (tx) => {
    const { rows } = await sql<Row>`update ${sql.table(holder.table)} set ${sql.join(equal(changes, columns))}
      where ${sql.join(equal(row, [...holder.key, ...columns]), sql` and `)}
      ${holder === LESSONS ? sql`and status != 'served'` : sql``} returning *`.execute(tx);
    if (rows[0]) await holder.reindex?.(engine, tx, rows[0]);
  });
}

/** Two tasks with one input would let a holdout overlap with training, so the second goes. */
function maskTasks(tasks: StoredTask[], treatment: Treatment): { changed: StoredTask[]; repeated: StoredTask[] } {
  const masked = maskerOf(treatment)(tasks);
  const firsts = new Set([...Map.groupBy(masked, identityOf).values()].map(([first]) => first));
  return {
    changed: masked.filter((task, at) => firsts.has(task) && !isDeepStrictEqual(task, tasks[at])),
    repeated: masked.filter((task) => !firsts.has(task)),
  };
}

export async function rescreenRecords(
  engine: Engine,
  treatmentOf: TreatmentOf,
  dryRun: boolean,
): Promise<Omit<Applied, "traces" | "files_rewritten">> {
  const served_lessons: string[] = [];
  async function rescreen(holder: Holder): Promise<number> {
    let count = 0;
    for await (const row of rowsOf(engine.reader, holder)) {
      const treatment = treatmentOf(row.whose as string | null);
      const changes = Object.entries(treatment ? holder.masked(row, treatment) : {}).filter(
        ([column, text]) => text !== row[column],
      );
      if (changes.length === 0) continue;
      if (holder === LESSONS && row.status === "served") {
        served_lessons.push(String(row.id));
        continue;
      }
      if (!dryRun) await update(engine, holder, row, Object.fromEntries(changes));
      count++;
    }
    return count;
  }

  const counts = { tasks: 0, repeated_tasks: 0, other_records: 0 };
  for (const { agent } of await engine.reader.selectFrom("tasks").select("agent").distinct().execute()) {
    const treatment = treatmentOf(agent);
    if (!treatment) continue;
    await taskStore(engine).change(agent, async (writer) => {
      const { changed, repeated } = maskTasks(await writer.list(), treatment);
      counts.tasks += changed.length;
      counts.repeated_tasks += repeated.length;
      if (dryRun) return;
      await writer.remove(repeated);
      await writer.put(changed);
    });
  }
  for (const holder of OTHERS) counts.other_records += await rescreen(holder);
  const [feedback, memories, lessons] = [await rescreen(FEEDBACK), await rescreen(MEMORIES), await rescreen(LESSONS)];
  return { feedback, memories, lessons, ...counts, served_lessons };
}
