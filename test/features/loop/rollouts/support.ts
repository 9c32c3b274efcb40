import { afterAll, afterEach, beforeAll, vi } from "vitest";
import type { Store } from "../../../../src/app/index.ts";
import { createKey } from "../../../../src/features/access/index.ts";
import { openCycle, planCycle } from "../../../../src/features/loop/cycles/start.ts";
import { rolloutDispatch } from "../../../../src/features/loop/rollouts/dispatch.ts";
import { Proposal, propose } from "../../../../src/features/releases/index.ts";
import { importTasks } from "../../../../src/features/tasks/index.ts";
import { newId } from "../../../../src/lib/ids.ts";
import { clientOf, startTestService, type TestService } from "../../../support/service.ts";
import { tasksOf } from "../support.ts";

export const ORDER = {
  task: { id: "t", input: "ask" },
  prompt: null,
  model: null,
  digest: "d",
  seed: 1,
  timeout_ms: 600_000,
};

export const skipAhead = (milliseconds: number) =>
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + milliseconds, shouldAdvanceTime: true });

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
    const { key } = await createKey(store.keys, { scopes: ["worker", "ingest"], agent });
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
export async function measuringCycle(store: Store, agent: string) {
  const tasks = tasksOf("holdout", 10).map((task) => ({ place: task.id, value: { ...task, split: "holdout" } }));
  await importTasks(store, agent, tasks);
  const release = await propose(store, agent, Proposal.parse({ prompt: { text: "Be careful." } }), "cli:test");
  return openCycle(store, agent, await planCycle(store, agent, release.id), "cli:test");
}
