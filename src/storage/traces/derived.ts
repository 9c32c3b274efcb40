import type { Insertable, InsertObject } from "kysely";
import type { Derived } from "../../analysis/derived.ts";
import { type Db, deleteIn, type Engine, together } from "../engine.ts";
import type { Tables } from "../tables.ts";
import { aliasRows, followAgents, retieRecalls } from "./aliases.ts";
import { assessAround } from "./assess.ts";
import { writeEvaluations } from "./evaluations.ts";
import { sectionRows } from "./outlines.ts";
import { writeTurns } from "./turn-rows.ts";

type PerTrace = "trace_sections" | "turn_aliases" | "mentions" | "open_spans";

/** Drops all that was derived from the traces in `cleared`, and stores `byTrace`. */
export async function writeDerived(
  engine: Engine,
  tx: Db,
  byTrace: Map<number, Derived>,
  cleared: number[],
): Promise<void> {
  async function replace<Table extends PerTrace>(
    table: Table,
    rowsOf: (key: number, derived: Derived) => Insertable<Tables[Table]>[],
  ): Promise<void> {
    await deleteIn<PerTrace>(tx, table, "trace_key", cleared);
    const rows = [...byTrace].flatMap(([key, derived]) => rowsOf(key, derived));
    await engine.insertAll(tx, rows, (batch) => tx.insertInto(table).values(batch as InsertObject<Tables, Table>[]));
  }
  const replacing = writeTurns(engine, tx, new Map([...byTrace].map(([key, { turns }]) => [key, turns])), {
    by: "trace_key",
    keys: cleared,
  });
  await together(
    replacing,
    replace("trace_sections", sectionRows),
    replace("turn_aliases", aliasRows).then(() => retieRecalls(tx, cleared)),
    replace("open_spans", (trace_key, { openSpanIds = [] }) => openSpanIds.map((span_id) => ({ trace_key, span_id }))),
    replace("mentions", (trace_key, { mentions = [] }) =>
      mentions.map(({ type, id, channel, agent }) => ({ trace_key, type, id, channel, agent })),
    ),
  );
  const change = await replacing;
  await followAgents(tx, change.removed, byTrace);
  await writeEvaluations(engine, tx, byTrace);
  await assessAround(engine, tx, change);
}
