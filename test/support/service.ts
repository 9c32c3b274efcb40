import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { openStore, type ServiceOptions, startService } from "../../src/app/index.ts";
import { Indexer } from "../../src/pipeline/index.ts";
import { checkAnswer } from "./contracts.ts";
import { locationOf } from "./location.ts";
import { otlpJson } from "./spans.ts";

export const silentLog = pino({ level: "silent" });
export const temporaryFolder = () => mkdtempSync(join(tmpdir(), "spanwheel-test-"));
export const removeFolder = (folder: string) => rmSync(folder, { recursive: true, force: true });

/** Calls a running service. With a `key`, every request carries it. */
export function clientOf(url: string, key?: string, fixedHeaders = {}, check = checkAnswer) {
  const request = (path: string, init: RequestInit = {}) =>
    fetch(url + path, {
      ...init,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...fixedHeaders, ...init.headers },
    }).then((response) => check(init.method ?? "GET", response));
  const post = (path: string, body: unknown, headers = {}) =>
    request(path, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  const json = async (response: Response) => {
    if (!response.ok) throw new Error(`${response.url}: ${response.status} ${await response.text()}`);
    return response.json();
  };
  const get = async (path: string) => json(await request(path));
  return {
    url,
    request,
    post,
    get,
    /** Posts JSON and returns the answer, throwing on an error status. */
    call: async (path: string, body: unknown) => json(await post(path, body)),
    /** Exports spans made with test/support/spans.ts. */
    send: async (spans: object[], resource?: object) => json(await post("/v1/traces", otlpJson(spans, resource))),
    /** Whole trajectories that match a query string, oldest first. */
    async trajectories(query = "") {
      const { items } = await get(`/v1/trajectories?limit=1000&${query}`);
      return Promise.all(items.reverse().map(({ id }) => get(`/v1/trajectories/${id}`)));
    },
  };
}

/** The real service, in this process, on a free port. Given `data`, it leaves that folder in place when it closes. */
export async function startTestService({ data, ...options }: Partial<ServiceOptions> & { data?: string } = {}) {
  const folder = data ?? temporaryFolder();
  const store = await openStore(locationOf(folder));
  const service = await startService(store, { host: "127.0.0.1", port: 0, ...options }, silentLog);
  const indexer = await Indexer.open(store, silentLog);
  const client = clientOf(service.url);
  // Without waiting for the traces to go quiet, so that tests read spans from ClickHouse where there is one.
  const moveSpans = () => store.warehouse?.moveSpans(0);
  return {
    ...service,
    ...client,
    /** Also waits for the index, for tests that read the store itself. */
    send: (spans: object[], resource?: object) =>
      client.send(spans, resource).finally(() => indexer.deriveArrived(spans.length).then(moveSpans)),
    data: folder,
    store,
    /** Resolves when lists and statistics reflect every acknowledged span. */
    settled: () => indexer.catchUp().then(moveSpans),
    async close() {
      await service.close();
      await store.close();
      if (!data) removeFolder(folder);
    },
  };
}

export type TestService = Awaited<ReturnType<typeof startTestService>>;
