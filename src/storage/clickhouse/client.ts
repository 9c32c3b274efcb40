import { type ClickHouseClient, ClickHouseError, ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { createQueryId, PostgresQueryCompiler } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { messageOf, storable } from "../../lib/text.ts";
import type { Sql } from "../syntax.ts";

/** Less than PostgreSQL lets a transaction idle, as one holds a lock during each insert. */
const TIMEOUT_MS = 20_000;

/** Every failure is a refusal of the kind `unavailable`. */
export interface ClickHouse {
  rows<Row>(query: Sql): Promise<Row[]>;
  run(statement: Sql): Promise<void>;
  /** Whole or absent, and on disk when it resolves. The rows have the same columns. */
  insert(table: string, rows: object[]): Promise<void>;
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return `Array(${typeOf(value[0])})`;
  return typeof value === "string" ? "String" : Number.isInteger(value) ? "Int64" : "Float64";
}

/** Lets queries be written with Kysely's `sql`, whose values become typed parameters. */
class Compiler extends PostgresQueryCompiler {
  protected override appendValue(value: unknown): void {
    this.addParameter(typeof value === "string" ? storable(value) : value);
    this.append(`{p${this.numParameters}:${typeOf(value)}}`);
  }
}

function compile(query: Sql): { query: string; query_params: Record<string, unknown> } {
  const { sql, parameters } = new Compiler().compileQuery(query.toOperationNode(), createQueryId());
  return { query: sql, query_params: Object.fromEntries(parameters.map((value, at) => [`p${at + 1}`, value])) };
}

function unavailable(cause: unknown): never {
  // A host with several addresses fails with one error for each, and no message of its own.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  throw new Refusal("unavailable", `ClickHouse is not available: ${reason}`, { cause });
}

/** True if no ClickHouse answered, rather than that one said no. */
export const isAway = (error: unknown): boolean =>
  error instanceof Refusal && error.kind === "unavailable" && !(error.cause instanceof ClickHouseError);

function clientFor(url: string): ClickHouseClient {
  try {
    if (/\/\/.*[/?#].*@|#/.test(url)) throw new Error("part of the password would be read as the host or database");
    return createClient({
      url,
      application: "spanwheel",
      request_timeout: TIMEOUT_MS,
      log: { level: ClickHouseLogLevel.OFF },
      clickhouse_settings: {
        async_insert: 0,
        // A query and its subqueries must see the same markers.
        enable_shared_storage_snapshot_in_query: 1,
        output_format_json_quote_64bit_integers: 0,
        // Parsed side by side, a row may be no longer than 100 MiB.
        input_format_parallel_parsing: 0,
        cancel_http_readonly_queries_on_client_close: 1,
      },
    });
  } catch {
    // The client's own error would quote the password.
    throw new Refusal(
      "invalid",
      "the ClickHouse address must look like http://user:password@host:8123/database, with # / ? in a password percent-encoded",
    );
  }
}

export function connect(url: string): ClickHouse & { close(): Promise<void> } {
  const client = clientFor(url);
  return {
    rows: <Row>(query: Sql) =>
      client
        .query({ ...compile(query), format: "JSONEachRow" })
        .then((result) => result.json<Row>())
        .catch(unavailable),
    async run(statement) {
      await client.command(compile(statement)).catch(unavailable);
    },
    async insert(table, values) {
      const columns = Object.keys(values[0] ?? {}) as [string, ...string[]];
      await client.insert({ table, columns, values, format: "JSONEachRow" }).catch(unavailable);
    },
    close: () => client.close(),
  };
}
