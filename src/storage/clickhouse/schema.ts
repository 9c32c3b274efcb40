// The tables that only a store with ClickHouse has. A released step is never edited; a change is a new step.

import { sql } from "kysely";
import type { Sql } from "../syntax.ts";

export interface Step {
  /** Each may run twice, since ClickHouse has no transactions. */
  clickhouse: Sql[];
  /** In one transaction, afterwards. */
  postgres: Sql[];
}

/** PostgreSQL lets go of what ClickHouse has taken, so that must be on disk. A deletion rewrites whole parts. */
const STORAGE = sql`fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
  max_bytes_to_merge_at_max_space_in_pool = 2000000000`;

const TURNS = sql`create table if not exists spanwheel_turns (
  started_at Int64 codec(Delta, LZ4),
  id String codec(ZSTD),
  key Int64 codec(Delta, LZ4),
  shipment Int64 codec(Delta, LZ4),
  written_at DateTime materialized now(),
  trace_id String materialized left(id, 32) codec(ZSTD),
  agent LowCardinality(String),
  kind LowCardinality(String),
  outcome Enum8('ok', 'failed', 'unknown'),
  environment LowCardinality(Nullable(String)),
  release_id LowCardinality(Nullable(String)),
  conversation_id Nullable(String),
  run_id Nullable(String),
  user_id Nullable(String),
  detail String codec(ZSTD),
  words String codec(ZSTD),
  hour UInt32 materialized intDiv(greatest(started_at, 0), 3600000),
  duration_ms Float64 codec(NONE),
  latency_bucket UInt8,
  has_input UInt8,
  has_output UInt8,
  input_tokens Float64 codec(NONE),
  output_tokens Float64 codec(NONE),
  ok_calls UInt32,
  failed_calls UInt32,
  unknown_calls UInt32,
  call_kinds Array(LowCardinality(String)),
  call_durations Array(Float32) codec(NONE),
  index by_key key type minmax granularity 1,
  index by_trace trace_id type bloom_filter(0.001) granularity 1,
  index by_conversation conversation_id type bloom_filter(0.001) granularity 1,
  index by_run run_id type bloom_filter(0.001) granularity 1,
  index by_word words type text(tokenizer = splitByNonAlpha)
) engine MergeTree order by (started_at, id) settings index_granularity = 2048, ${STORAGE}`;

const BODIES = sql`create table if not exists spanwheel_bodies (
  source LowCardinality(String),
  key Int64,
  parts Int64,
  encoded String ephemeral,
  body String default base64Decode(encoded) codec(NONE)
) engine ReplacingMergeTree order by (source, key, parts) settings index_granularity_bytes = 262144, ${STORAGE}`;

const DROPPED_BODIES = sql`create table if not exists spanwheel_dropped_bodies (
  source LowCardinality(String),
  key Int64,
  parts Int64,
  written_at DateTime materialized now()
) engine MergeTree order by (source, key) settings ${STORAGE}`;

const TURN_OUTBOX = [
  sql`create table turn_outbox (
    place bigint primary key generated always as identity,
    key bigint not null,
    words text,
    tries integer not null default 0
  ) with (autovacuum_vacuum_scale_factor = 0)`,
  // From here on, a replica that was started without ClickHouse fails to index instead of hiding turns.
  sql`lock table turn_search`,
  sql`insert into turn_outbox (key, words)
    select key, coalesce(array_to_string(words, ' '), '') from turns left join turn_search using (key) order by key`,
  sql`truncate turn_search`,
  sql`create function refuse_without_clickhouse() returns trigger language plpgsql as $$ begin
    raise object_not_in_prerequisite_state using message = 'restart with --clickhouse-url'; end $$`,
  sql`create trigger moved before insert or delete on turn_search execute function refuse_without_clickhouse()`,
];

/** Triggers, so that no way of deleting spans can forget the copy. One that was never moved is queued all the same. */
const BODY_OUTBOX = [
  sql`create table dropped_bodies (
    place bigint primary key generated always as identity,
    source text not null,
    key bigint not null,
    parts integer not null
  )`,
  sql`create function drop_block() returns trigger language plpgsql as $$ begin
    insert into dropped_bodies (source, key, parts) values ('span_blocks', old.key, old.parts); return null; end $$`,
  sql`create function drop_piece() returns trigger language plpgsql as $$ begin
    insert into dropped_bodies (source, key, parts) values ('pieces', old.key, 0); return null; end $$`,
  sql`create trigger drop_body after delete or update of parts on span_blocks for each row execute function drop_block()`,
  sql`create trigger drop_body after delete on pieces for each row execute function drop_piece()`,
  sql`create index unmoved_blocks on span_blocks (key) where length(body) > 0`,
  sql`create index unmoved_pieces on pieces (key) where length(body) > 0`,
];

const SLICES = sql`alter table spanwheel_turns
  add column if not exists tool_calls UInt32,
  add column if not exists cost_usd Nullable(Float64),
  add column if not exists reward Nullable(Float64),
  add column if not exists model LowCardinality(Nullable(String)),
  add column if not exists prompt_hash LowCardinality(Nullable(String)),
  add column if not exists findings Nullable(String) codec(ZSTD),
  add column if not exists attributes Nullable(String) codec(ZSTD)`;

export const STEPS: Step[] = [
  { clickhouse: [TURNS, BODIES, DROPPED_BODIES], postgres: [...TURN_OUTBOX, ...BODY_OUTBOX] },
  { clickhouse: [SLICES], postgres: [sql`alter table turn_outbox add keeps_words boolean not null default false`] },
];
