import { afterAll, afterEach, beforeAll, onTestFinished, vi } from "vitest";
import type { Store } from "../../../../src/app/index.ts";
import { loop, rolloutDispatch } from "../../../../src/features/loop/index.ts";
import { newId } from "../../../../src/lib/ids.ts";
import { runJobs } from "../../../../src/lib/jobs.ts";
import { makeKey } from "../../../support/operator.ts";
import { clientOf, silentLog, startTestService, type TestService } from "../../../support/service.ts";
import { tasksOf } from "../support.ts";

export const CYCLE_LEASE_MS = 15_000;

export const ORDER = {
  task: { id: "t", input: "ask", history: [] },
  prompt: null,
  model: null,
  digest: "d",
  seed: 1,
  timeout_ms: 600_000,
};

export const skipAhead = (milliseconds: number) =>
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + milliseconds, shouldAdvanceTime: true });

const throwing = Object.assign(Object.create(silentLog), {
  error({ err }) {
    throw err;
  },
});
const jobOf = (store: Store, task: RegExp) => loop.jobs({ store, log: throwing }).find((job) => task.test(job.task));

/** One step of the schedule, or of the judge of production turns. */
export const openDueCycles = (store: Store) => jobOf(store, /due/).step(new AbortController().signal);
export const judgeNext = (store: Store) => jobOf(store, /judge/).step(new AbortController().signal);

/** Runs open cycles as a service does, until the returned function is called or the test ends. */
export function runCycles(store: Store) {
  const stopping = new AbortController();
  const running = runJobs([jobOf(store, /run cycles/)], silentLog, stopping.signal);
  function stop() {
    stopping.abort();
    return running;
  }
  onTestFinished(stop);
  return stop;
}

/** Two services on one database for a file. Each test gets an agent of its own, with a worker's key. */
export function agentsOfReplicas() {
  const replicas: TestService[] = [];
  beforeAll(async () => {
    replicas.push(await startTestService({ background: false }));
    replicas.push(await startTestService({ background: false, data: replicas[0].data }));
  });
  afterEach(() => void vi.useRealTimers());
  afterAll(async () => {
    for (const replica of replicas.toReversed()) await replica.close();
  });

  return async () => {
    const [agent, campaignId, [service]] = [newId("agent"), newId("campaign"), replicas];
    const { store } = service;
    const { key } = await makeKey(store, { scopes: ["worker", "ingest"], agent });
    const managing = await makeKey(store, { scopes: ["read", "manage"], agent });
    const clients = replicas.map(({ url }) => clientOf(url, key));
    let requests = 0;
    /** As behind a load balancer. */
    const next = () => clients[requests++ % clients.length];
    return {
      agent,
      campaignId,
      key,
      service,
      store,
      stores: replicas.map((replica) => replica.store),
      client: clients[0],
      managers: replicas.map(({ url }) => clientOf(url, managing.key)),
      enqueue: (cell = "cell", order = {}) =>
        store.rollouts.enqueue({ agent, campaignId, key: cell }, { ...ORDER, ...order }),
      claim: async (body = {}) => (await next().call(`/v1/agents/${agent}/rollouts/claim`, body)).rollout,
      /** Resolves to the HTTP status. */
      tell: async ({ id, lease }, route: string, body = {}) =>
        (await next().post(`/v1/rollouts/${id}/${route}`, { lease, ...body })).status,
      /** One campaign's dispatcher. */
      dispatcher(options = {}) {
        const dispatch = rolloutDispatch(store, { agent, campaignId, pollMs: 10, ...options });
        return (arm = {}, task = {}) =>
          dispatch({
            key: newId("cell"),
            task: { id: "t", input: "ask", ...task },
            arm: { prompt: null, model: null, ...arm },
            repeat: 0,
            seed: 1,
          });
      },
    };
  };
}

/** Opens a cycle that measures the prompt "Be careful." on ten holdout tasks, whose answer is "right". */
export async function measuringCycle(client: ReturnType<typeof clientOf>, agent: string) {
  const path = `/v1/agents/${agent}`;
  await client.call(`${path}/tasks`, { tasks: tasksOf("holdout", 10).map((task) => ({ ...task, split: "holdout" })) });
  const release = await client.call(`${path}/releases`, { prompt: { text: "Be careful." } });
  return client.call(`${path}/cycles`, { candidate: release.id });
}
