// Makes millions of turns from a few thousand that the service derived, inside ClickHouse.
import type { ClickHouseClient } from "@clickhouse/client";
import { sql } from "kysely";
import type { Metric } from "../src/analysis/counters.ts";
import { DAY, HOUR } from "../src/lib/time.ts";
import type { Engine } from "../src/storage/index.ts";

export const DAYS = 30;
export const USERS = 100_000;
const WORDS_PER_TURN = 60;
const TURNS_PER_INSERT = 500_000;
const METRICS: Metric[] = ["turn", "turn_latency", "tokens", "cost", "tool", "tool_latency", "tool_error"];

/** What `labelWords` gives. */
const labelWord = (name: string, value: string): string =>
  `concat('zz', lower(left(hex(SHA256(concat('\\0${name}\\0', ${value}))), 16)))`;

/** Each copy has a time, ids, user, environment and outcome of its own, and its seed's calls and first words. */
const COPIES = `insert into spanwheel_turns (started_at, id, key, shipment, agent, kind, outcome, environment,
    conversation_id, run_id, user_id, model, prompt_hash, cost_usd, tool_calls, findings, attributes, detail, words, duration_ms, latency_bucket, has_input, has_output, input_tokens,
    output_tokens, ok_calls, failed_calls, unknown_calls, call_kinds, call_durations)
  with lower(hex(sipHash128(number))) as trace, concat('user-', toString(cityHash64(intDiv(number, 5)) % ${USERS})) as person,
    cityHash64(number, 2) % 100 as luck
  select {from:Int64} + intDiv(number * ${DAYS * DAY}, {turns:Int64}), concat(trace, '-', left(trace, 16)), 1e9 + number, 1,
    agent, kind, multiIf(luck < 85, 'ok', luck < 95, 'failed', 'unknown'), if(number % 10 = 0, 'staging', 'production'),
    concat('conversation-', toString(intDiv(number, 5))), concat('run-', toString(number)), person,
    model, prompt_hash, cost_usd, tool_calls, findings, attributes, detail,
    concat(own, ' ', trace, ' ', ${labelWord("user_id", "person")}),
    duration_ms * (1 + number % 16 / 4) as duration, ceil(log2(duration) * 4) + 12, has_input, has_output, input_tokens,
    output_tokens, ok_calls, failed_calls, unknown_calls, call_kinds, call_durations
  from numbers({start:UInt64}, {count:UInt64}) as numbers inner join seeds on seed = number % {seeds:UInt64}`;

const SEEDS = `create table seeds engine Memory as
  with arrayFilter(word -> word != ${labelWord("user_id", "user_id")}, splitByChar(' ', words)) as all_words
  select rowNumberInAllBlocks() as seed, * except (id, words), arrayStringConcat(arrayConcat(
    arrayFilter(word -> match(word, '^zz.{16}$'), all_words),
    arraySlice(arrayFilter(word -> match(word, '^[a-z]{1,12}$'), all_words), 1, ${WORDS_PER_TURN})), ' ') as own
  from (select * from spanwheel_turns where started_at > 0 order by id, shipment desc limit 1 by id)`;

export async function multiplyTurns(
  client: ClickHouseClient,
  seeds: number,
  turns: number,
  from: number,
): Promise<void> {
  await client.command({ query: SEEDS });
  for (let start = 0; start < turns; start += TURNS_PER_INSERT) {
    const count = Math.min(TURNS_PER_INSERT, turns - start);
    await client.command({ query: COPIES, query_params: { from, turns, start, count, seeds } });
    console.error(`${start + count} turns after ${Math.round(process.uptime())} s`);
  }
}

/** Gives PostgreSQL the running sums that indexing those turns would have left. */
export async function fillSums({ warehouse, writer }: Engine, from: number): Promise<void> {
  await writer.deleteFrom("counters").execute();
  for (let period = from; period < from + DAYS * DAY; period += HOUR) {
    const hour = { from: new Date(period), to: new Date(period + HOUR) };
    const tallies = (await warehouse?.tallies(METRICS, hour, HOUR, "agent")) ?? [];
    await sql`insert into counters select metric, ${HOUR}, ${period}, agent, 0, name, label, count, total
      from json_populate_recordset(null::counters, ${JSON.stringify(tallies)})`.execute(writer);
  }
  await sql`insert into counters select metric, ${DAY}, period - period % ${DAY} as day, agent, 0, name, label,
    sum(count), sum(total) from counters group by metric, day, agent, name, label`.execute(writer);
  await sql`vacuum analyze counters`.execute(writer);
}
