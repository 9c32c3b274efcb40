import { CompiledQuery, type DatabaseConnection, type QueryResult } from "kysely";
import pg from "pg";
import { Refusal } from "../../lib/errors.ts";
import { messageOf, storable } from "../../lib/text.ts";
import { isBehindPooler, settingsFor } from "./settings.ts";

/** The classes of SQLSTATE for a mistake in a statement. Any other failure is the database's state, and may pass. */
const STATEMENT_FAULT = /^(0A|2[123]|42(?!501)|54|P0)/;

export function unavailable(cause: unknown): Refusal {
  // A host with several addresses fails with one error for each, and no message of its own.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new Refusal("unavailable", `the store is not available: ${reason}`);
}

export class PooledConnection implements DatabaseConnection {
  readonly #client: pg.PoolClient;
  readonly #schema: string;
  #isBroken = false;
  #isInTransaction = false;

  constructor(client: pg.PoolClient, schema: string) {
    this.#client = client;
    this.#schema = schema;
  }

  async begin(isolationLevel: string): Promise<void> {
    const settings = isBehindPooler(this.#client) ? settingsFor("local", this.#schema) : "";
    await this.#run(`begin isolation level ${isolationLevel};${settings}`).catch((error) => {
      if (!messageOf(error).includes("statement pooling")) throw error;
      throw new Refusal(
        "unavailable",
        "PgBouncer's statement mode allows no transactions; set its pool_mode to transaction or session",
      );
    });
    this.#isInTransaction = true;
  }

  async end(how: "commit" | "rollback"): Promise<void> {
    this.#isInTransaction = false;
    // The server rolls back when the connection closes.
    if (!this.#isBroken || how === "commit") await this.#run(how);
  }

  async executeQuery<R>({ sql, parameters }: CompiledQuery): Promise<QueryResult<R>> {
    if (this.#isInTransaction || !isBehindPooler(this.#client)) return this.#run(sql, parameters);
    await this.begin("read committed");
    const result = await this.#run<R>(sql, parameters).catch(async (error) => {
      await this.end("rollback");
      throw error;
    });
    await this.end("commit");
    return result;
  }

  async #run<R>(sql: string, parameters: readonly unknown[] = []): Promise<QueryResult<R>> {
    try {
      const values = parameters.map((value) => (typeof value === "string" ? storable(value) : value));
      const { rows, rowCount } = await this.#client.query(sql, values);
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (error) {
      if (error instanceof pg.DatabaseError && STATEMENT_FAULT.test(error.code ?? "")) throw error;
      this.#isBroken = true;
      throw unavailable(error);
    }
  }

  /** Only inside a transaction, and one at a time. */
  async *streamQuery<R>({ sql, parameters }: CompiledQuery, pageRows: number): AsyncIterableIterator<QueryResult<R>> {
    await this.executeQuery(CompiledQuery.raw(`declare stream no scroll cursor for ${sql}`, [...parameters]));
    for (;;) {
      const page = await this.executeQuery<R>(CompiledQuery.raw(`fetch ${pageRows} from stream`));
      if (page.rows.length === 0) break;
      yield page;
    }
    await this.executeQuery(CompiledQuery.raw("close stream"));
  }

  release(): void {
    this.#client.release(this.#isBroken);
  }
}
