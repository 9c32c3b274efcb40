import { type ColumnDefinitionBuilder, type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

const zero = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().defaultTo(0);
const ofTurn = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder =>
  column.notNull().references("turns.key").onDelete("cascade");

/** Makes `turns` narrow and gives it what breakdowns read. The new columns fill as stored traces are derived again. */
export async function addSlices(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  // On SQLite only an `integer` key is the row's own, with no index beside it.
  await schema
    .createTable("turn_details")
    .addColumn("turn_key", engine.schema ? "bigint" : "integer", (column) => ofTurn(column).primaryKey())
    .addColumn("detail", "text", required)
    .execute();
  await sql`insert into turn_details (turn_key, detail) select key, detail from turns order by key`.execute(db);

  const turns = schema.alterTable("turns");
  await turns.dropColumn("detail").execute();
  for (const name of ["duration_ms", "input_tokens", "output_tokens"])
    await turns.addColumn(name, "double precision", zero).execute();
  for (const name of ["tool_calls", "failed_calls"]) await turns.addColumn(name, "integer", zero).execute();
  for (const name of ["cost_usd", "reward"]) await turns.addColumn(name, "double precision").execute();
  for (const name of ["model", "prompt_hash", "findings", "attributes"]) await turns.addColumn(name, "text").execute();

  const failures = schema
    .createTable("failed_calls")
    .addColumn("turn_key", "bigint", ofTurn)
    .addColumn("digest", "text", required)
    .addColumn("started_at", "bigint", required)
    .addPrimaryKeyConstraint("failed_calls_key", ["turn_key", "digest"]);
  await engine.clustered(failures).execute();
  await schema.createIndex("failed_calls_alike").on("failed_calls").columns(["digest", "started_at"]).execute();

  await schema.alterTable("feedback").addColumn("turn_id", "text").execute();
  await schema.createIndex("feedback_by_turn").on("feedback").column("turn_id").execute();
  await linkFeedback(db);
}

/** Feedback that reaches its turn through an alias follows when that turn is derived again. */
async function linkFeedback(db: Kysely<unknown>): Promise<void> {
  const first = (condition: string, order: string): string => `(select turns.id from turns
    where ${condition} and (feedback.agent is null or turns.agent || '' = feedback.agent) order by ${order} limit 1)`;
  const [hadStarted, isUnseen] = ["turns.started_at <= feedback.given_at", "turns.kind in ('heartbeat', 'subagent')"];
  const newest = "turns.started_at desc, turns.id desc";
  const among = (
    condition: string,
  ): string => `coalesce(${first(`${condition} and ${hadStarted}`, `${isUnseen}, ${newest}`)},
    ${first(condition, `${isUnseen}, turns.started_at, turns.id`)})`;
  const inTrace = "turns.trace_key = (select traces.key from traces where trace_id = substr(feedback.target, 1, 32))";
  const statement = `update feedback set turn_id = case target_type
    when 'trajectory_id' then ${first(`${inTrace} and turns.id = feedback.target`, newest)}
    when 'trace_id' then ${among(inTrace)}
    when 'run_id' then ${among("turns.run_id = feedback.target")}
    when 'conversation_id' then ${first(`turns.conversation_id = feedback.target and ${hadStarted} and not ${isUnseen}`, newest)} end`;
  await sql.raw(statement).execute(db);
}
