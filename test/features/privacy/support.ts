import { PolicySettings } from "../../../src/model/content-policy.ts";
import { Indexer, Ingest, Screen } from "../../../src/pipeline/index.ts";
import { silentLog } from "../../support/service.ts";
import { decoded } from "../../support/spans.ts";

/** Stores spans as the service does. What they make stale is left for `settle`. */
export async function ingest(
  store,
  spans: object[],
  { resource = undefined as object | undefined, owner = null as string | null } = {},
) {
  await new Ingest(store, await Indexer.open(store, silentLog)).accept(
    () => ({ traces: Map.groupBy(decoded(spans, resource), ({ traceId }) => traceId).values(), rejected: [] }),
    owner,
  );
}

export async function settle(store) {
  await (await Indexer.open(store, silentLog)).catchUp();
  await store.warehouse?.moveSpans(0);
}

export async function record(store, ...turns) {
  await ingest(
    store,
    turns.flatMap(({ spans }) => spans),
  );
  await settle(store);
  return turns;
}

export async function erase(store, subject: object, dryRun = false) {
  await settle(store);
  return dryRun ? store.erasure.preview(subject) : store.erasure.erase(subject, "cli:test");
}

/** The spans of any number of traces, as they would be stored under the policy. */
export function screened(spans, policy: object, rules = []) {
  const screen = new Screen({ policies: [{ ...PolicySettings.parse({}), ...policy }], rules } as never);
  return [...Map.groupBy(spans, ({ traceId }) => traceId).values()].flatMap(
    (trace) => screen.pass({ owner: null, spans: trace }).spans,
  );
}
