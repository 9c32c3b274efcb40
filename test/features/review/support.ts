import { afterAll, afterEach, vi } from "vitest";
import { review } from "../../../src/features/review/index.ts";
import { PASSWORD, signIn } from "../../support/operator.ts";
import { silentLog, startTestService, type TestService } from "../../support/service.ts";
import { record, turn } from "../feedback/turns.ts";

export async function addPerson(service: TestService, name: string, role: "viewer" | "reviewer" | "admin") {
  await service.store.operators.add({ name, password: PASSWORD, role }, { actor: "cli:test" });
  const client = await signIn(service.url, name, PASSWORD);
  const put = (path: string, body: object) =>
    client.request(path, {
      method: "PUT",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  const tryLabel = (queue, turnId: string, body: object) =>
    put(`/v1/review-queues/${queue.id}/turns/${turnId}/label`, body);
  return {
    ...client,
    put,
    tryLabel,
    makeQueue: (filter: string, body = {}) => client.call(`/v1/review-queues?${filter}`, body),
    claim: (queue, body = {}) => client.call(`/v1/review-queues/${queue.id}/claim`, body),
    skip: (queue, turnId: string) =>
      client.request(`/v1/review-queues/${queue.id}/turns/${turnId}/skip`, { method: "POST" }),
    async label(queue, turnId: string, body: object) {
      const response = await tryLabel(queue, turnId, body);
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
  };
}

/** Two replicas for a file, with the admin Ada on one and the reviewer Bo on the other. */
export async function reviewTeam() {
  const service = await startTestService({ background: false });
  const replica = await startTestService({ background: false, data: service.data });
  afterEach(() => void vi.useRealTimers());
  afterAll(() => replica.close().then(service.close));
  const [ada, bo] = [await addPerson(service, "ada", "admin"), await addPerson(replica, "bo", "reviewer")];
  /** A queue of new turns, which come in the order of their facts. */
  async function queued(agent: string, facts: object[]) {
    const turns = facts.map((fact, at) => turn(agent, { input: `request ${at}`, start: -1000 * at, ...fact }));
    await record(service, ...turns);
    return { queue: await ada.makeQueue(`agent=${agent}`), ids: turns.map(({ id }) => id) };
  }
  const runJob = (task: RegExp) =>
    review
      .jobs({ store: service.store, log: silentLog })
      .find((job) => task.test(job.task))
      .step(new AbortController().signal);
  return { service, ada, bo, queued, runJob };
}

export const plain = (count: number) => Array.from({ length: count }, () => ({}));
export const [GOOD, BAD] = [{ verdict: "good" }, { verdict: "bad" }];
