import { createClient } from "@clickhouse/client";
import { onTestFinished } from "vitest";
import { storeOn } from "../../src/app/index.ts";
import { openEngine } from "../../src/storage/index.ts";
import { locationOf } from "../support/location.ts";
import { startRelay } from "../support/relay.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { messages, OK, trace } from "../support/spans.ts";

export function newLocation() {
  const data = temporaryFolder();
  onTestFinished(() => removeFolder(data));
  return locationOf(data);
}

export async function open(location) {
  const engine = await openEngine(location);
  onTestFinished(() => engine.close());
  return { engine, store: storeOn(engine) };
}

/** The same store, with its ClickHouse behind a relay that can fail. */
export async function relayed(location) {
  const { origin, pathname } = new URL(location.clickhouseUrl);
  const relay = await startRelay(origin);
  onTestFinished(relay.close);
  return { relay, location: { ...location, clickhouseUrl: relay.url + pathname } };
}

/** Asks ClickHouse itself, which shows also what the store hides. */
export async function rowsIn({ clickhouseUrl }, query: string) {
  const client = createClient({ url: clickhouseUrl });
  return (await client.query({ query, format: "JSONEachRow" })).json().finally(() => client.close());
}

/** With a `prompt`, it is large enough to be cut into pieces. */
export function turn(text: string, { prompt = "", start = 1 } = {}) {
  const makers = trace();
  const values = {
    "gen_ai.input.messages": messages("user", text),
    ...(prompt && { "gen_ai.system_instructions": prompt.repeat(20_000 / prompt.length) }),
  };
  const spans = [makers.agent(1, null, values, { start }), makers.tool(2, 1, "fetch", {}, { start, status: OK })];
  return { ...makers, spans };
}

export const inputsIn = async (store, filter = {}) =>
  (await store.turns.list(filter, { limit: 100 })).items.map(({ input }) => input).sort();

export const spanCountIn = async (store, { traceId }) =>
  ((await store.traces.read([traceId])).get(traceId) ?? []).flatMap(({ spans }) => spans).length;

/** What PostgreSQL itself holds of the spans. */
export async function bytesInPostgres({ reader }) {
  const rows = await Promise.all(
    ["span_blocks", "pieces"].map((table) => reader.selectFrom(table).select("body").execute()),
  );
  return rows.flat().reduce((sum, { body }) => sum + body.length, 0);
}
