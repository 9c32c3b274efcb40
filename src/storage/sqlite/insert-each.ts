import type { Compilable } from "kysely";
import type { Db } from "../engine.ts";
import type { ThreadQuery } from "./connection.ts";

/** One prepared statement, run for each row, costs a fraction of building and parsing a statement that holds them all. */
export async function insertEach<Row extends object, Result>(
  tx: Db,
  rows: Row[],
  insert: (some: Row[]) => Compilable<Result>,
): Promise<Result[]> {
  const [first] = rows;
  if (!first) return [];
  const columns = Object.keys(first) as (keyof Row)[];
  const query = insert([first]).compile();
  if (query.parameters.length !== columns.length) throw new Error(`this is no insert of rows alone: ${query.sql}`);
  const parameters = [];
  for (const row of rows) for (const column of columns) parameters.push(row[column]);
  const repeated: ThreadQuery<Result> = { ...query, parameters, width: columns.length };
  return (await tx.executeQuery<Result>(repeated)).rows;
}
