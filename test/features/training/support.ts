// A trainer's side of the protocol, with a scripted model in place of trained weights.
import { randomUUID } from "node:crypto";
import { afterAll, onTestFinished } from "vitest";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService } from "../../support/service.ts";
import { configure } from "../feedback/turns.ts";

export const OPTIONS = { base: "small", base_url: "http://127.0.0.1:8181/v1" };
export const WEIGHTS = { weights_digest: `sha256:${"ab".repeat(32)}`, context_window: 4096 };
const NOWHERE = { name: "present", base_url: "http://127.0.0.1:9/v1" };

export async function trainingService() {
  const service = await startTestService({ background: false });
  afterAll(() => service.close());
  const op = await signedInOperator(service.url, service.store);

  const addTasks = (agent: string, tasks: object[]) => op.call(`/v1/agents/${agent}/tasks`, { tasks });

  /** Gives the agent what a training needs: a model to compare with, and a holdout. */
  async function prepare(agent: string, settings = {}) {
    await configure(service, agent, { agent_model: NOWHERE, ...settings });
    const filler = (at: number) => ({ input: `unseen ${at}`, split: "holdout", answer_contains: ["yes"] });
    await addTasks(
      agent,
      Array.from({ length: 10 }, (_, at) => filler(at)),
    );
  }

  async function open(agent: string, options = {}) {
    const training = await op.call(`/v1/agents/${agent}/trainings`, { ...OPTIONS, ...options });
    const [path, holder] = [`/v1/trainings/${training.id}`, randomUUID()];
    const asked = [];
    return {
      ...training,
      path,
      holder,
      asked,
      async examples() {
        const lines = (await (await op.request(`${path}/examples`)).text()).split("\n").filter(Boolean);
        return lines.map((line) => JSON.parse(line));
      },
      sources: async () => (await op.get(`/v1/ledger/${training.id}/sources?limit=1000`)).items.map(({ id }) => id),
      /** Answers the service's model calls until the test ends. */
      answerWith(model: (messages) => object) {
        const over = new AbortController();
        const post = (route: string, body: object) =>
          op.request(`${path}/calls/${route}`, {
            method: "POST",
            headers: { "content-type": "application/json" },
            body: JSON.stringify({ holder, ...body }),
            signal: over.signal,
          });
        async function answer({ id, request }) {
          asked.push(JSON.parse(request));
          const usage = { prompt_tokens: 100, completion_tokens: 10 };
          const body = JSON.stringify({ choices: [{ message: model(JSON.parse(request).messages) }], usage });
          await post("reply", { id, status: 200, body });
        }
        const answering = (async () => {
          for (;;) await Promise.all((await (await post("claim", {})).json()).items.map(answer));
        })().catch(() => {});
        onTestFinished(() => {
          over.abort();
          return answering;
        });
      },
    };
  }
  return { service, op, addTasks, prepare, open };
}
