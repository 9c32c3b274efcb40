// Drives lessons and memories over an opened store, through the routes and the background jobs.
import { vi } from "vitest";
import { createClient } from "../../../src/api/client.ts";
import { buildLocalApp, type Store } from "../../../src/app/index.ts";
import { memory } from "../../../src/features/memory/index.ts";
import { arrivalOf, stored } from "../../storage/contract.ts";
import { checkAnswer } from "../../support/contracts.ts";
import { silentLog } from "../../support/service.ts";
import { START_MS } from "../../support/spans.ts";
import { turn } from "../feedback/turns.ts";

const apps = new WeakMap<Store, ReturnType<typeof buildLocalApp>>();

/** Calls the routes as an operator, with no service and so no background work. */
function apiOn(store: Store) {
  if (!apps.has(store))
    apps.set(store, buildLocalApp(store, { type: "operator", name: "ada", agent: null, role: "owner" }));
  return createClient({
    url: "http://localhost",
    async fetch(url, { method, headers, body }) {
      const answer = await (await apps.get(store)).inject({ url, method, headers, payload: body });
      const response = new Response(answer.body || null, { status: answer.statusCode, headers: answer.headers });
      return checkAnswer(method, Object.defineProperty(response, "url", { value: url }));
    },
  });
}

let timeTravellers = 0;

/** Runs with the clock standing at `now`. Runs that overlap share the time of the first. */
export async function atTime<T>(now: number, run: () => Promise<T>) {
  if (timeTravellers++ === 0) vi.useFakeTimers({ toFake: ["Date"], now });
  try {
    return await run();
  } finally {
    if (--timeTravellers === 0) vi.useRealTimers();
  }
}

export function agentOn(store: Store, agent: string) {
  const api = apiOn(store);
  const params = { agent };
  const post = (path: string, body: object) => api.call(`POST /v1/${path}`, { body: { agent, ...body } });
  const get = (path: string, query = {}) => api.call(`GET /v1/agents/:agent/${path}`, { params, query });
  const own = {
    api,
    /** Calls a route that an agent calls, such as `memories/list`. */
    post,
    /** Reads one of the agent's resources, such as `lift`. */
    get,
    configure: (settings = {}) =>
      api.call("PUT /v1/agents/:agent/memory-settings", { params, body: { holdout_rate: 0, ...settings } }),
    add: (content: string, more = {}) =>
      api.call("POST /v1/agents/:agent/lessons", { params, body: { content, ...more } }),
    lesson: (id: string) => api.call("GET /v1/lessons/:id", { params: { id } }),
    lessons: async (status?: string) => (await get("lessons", { status, limit: 1000 })).items.reverse(),
    /** In one commit, where the route would take one for each and merge those that say the same. */
    async addMany(contents: string[]) {
      const made = { status: "proposed", source: "manual", created_at: new Date().toISOString(), created_by: "test" };
      const lessons = contents.map((content, n) => ({ id: `les_${n}`, agent, kind: "lesson", content, ...made }));
      await store.lessons.change(agent, (writer) => writer.add(lessons));
    },
    propose: (body: object) => api.call("POST /v1/agents/:agent/releases", { params, body }),
    async release(proposal: object = { lessons: { add: "proposed" } }) {
      const { id, digest, concerns } = await own.propose(proposal);
      const body = { digest, acknowledge: concerns, reason: "a test" };
      return api.call("POST /v1/releases/:id/approve", { params: { id }, body });
    },
    async rollBack(to?: string | null) {
      const { generation } = await store.releases.pointer(agent);
      return api.call("POST /v1/agents/:agent/rollback", { params, body: { to, expected_generation: generation } });
    },
    /** Resolves once the recall is recorded, which is after its answer. */
    async recall(query: string, { at, ...context }: Record<string, unknown> = {}) {
      const ask = () => post("recall", { query, ...context });
      const answer = await (at ? atTime(at, ask) : ask());
      const recorded = () => api.call("GET /v1/recalls/:id", { params: { id: answer.recall_id } });
      await vi.waitFor(recorded, { interval: 2, timeout: 20_000 });
      return answer;
    },
    /** The contents that a query is told: lessons, then memories. */
    async told(query: string, context = {}) {
      const { lessons, memories } = await own.recall(query, context);
      return [...lessons, ...memories].map(({ content }) => content);
    },
    remember: (user_id: string, content: string, more = {}) =>
      post("memories", { user_id, kind: "fact", content, ...more }),
    correct: (correction: string, more = {}) => post("ratings", { conversation_id: "talk", correction, ...more }),
    feedback: (input: object) => post("feedback", input),
    /** Stores a turn that starts at `at`, by default now. */
    async record({ at = Date.now(), ...facts }: Record<string, unknown> = {}) {
      const made = turn(agent, { start: at - START_MS, ...facts });
      await stored(store, [arrivalOf(made.spans)]);
      return made;
    },
  };
  return own;
}

/** A job that has more to do pauses for less than this. */
const IDLE_MS = 1000;

/** Does all the background work that is due `aheadMs` from now. */
export const work = (store: Store, aheadMs = 5000) =>
  atTime(Date.now() + aheadMs, async () => {
    const { signal } = new AbortController();
    for (const { step } of memory.jobs({ store, log: silentLog })) while ((await step(signal)) < IDLE_MS);
  });
