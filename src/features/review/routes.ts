import { type ReviewQueue, reviewApi } from "../../api/review.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor, type Caller, maySee, operatorOf, requireVisible } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import { filterFor } from "../turns/index.ts";
import { agreementOf } from "./agreement.ts";
import { assign } from "./assign.ts";
import { askJudge } from "./judge-labelled.ts";
import { labelTurn } from "./label.ts";
import type { Seat } from "./leases.ts";
import { makeQueue } from "./make-queue.ts";
import type { ReviewNeeds } from "./stores.ts";

const seatOf = (caller: Caller, queueId: string): Seat => ({ queueId, reviewer: operatorOf(caller).name });

export function reviewRoutes(app: App, { store }: Context<ReviewNeeds>): void {
  const queueFor = async (caller: Caller, id: string): Promise<ReviewQueue> =>
    requireVisible(await store.reviewQueues.get(id), caller.agent, "review queue");

  serve(app, reviewApi, {
    "POST /v1/review-queues": async ({ caller, query, body }, reply) => {
      const { filter } = await filterFor(store, caller, query);
      const { id, isNew } = await makeQueue(store, filter, body, caller.name);
      if (!isNew) reply.code(200);
      return queueFor(caller, id);
    },
    "GET /v1/review-queues": async ({ caller, query }) => {
      const wanted = agentFor(caller, query.agent);
      const visible = (await store.reviewQueues.list()).filter(({ agent }) => maySee(caller.agent, agent));
      return { items: visible.filter(({ agent }) => wanted === undefined || (agent ?? wanted) === wanted) };
    },
    "GET /v1/review-queues/:id": ({ caller, params }) => queueFor(caller, params.id),
    "DELETE /v1/review-queues/:id": async ({ caller, params }) =>
      store.reviewQueues.remove(await queueFor(caller, params.id), caller.name),
    "POST /v1/review-queues/:id/claim": ({ caller, params, body }) => assign(store, seatOf(caller, params.id), body),
    "PUT /v1/review-queues/:id/turns/:turn_id/label": ({ caller, params, body }) =>
      labelTurn(store, seatOf(caller, params.id), params.turn_id, body),
    "POST /v1/review-queues/:id/turns/:turn_id/skip": ({ caller, params }) =>
      store.reviewLabels.skip(seatOf(caller, params.id), params.turn_id),
    "GET /v1/agents/:agent/agreement": async ({ caller, params, query: { queue } }) => {
      const agent = agentFor(caller, params.agent);
      if (queue !== undefined) await queueFor(caller, queue);
      return agreementOf(store, agent, queue);
    },
    "POST /v1/agents/:agent/agreement/judge": async ({ caller, params: { agent }, query: { queue } }) => {
      if (queue !== undefined) await queueFor(caller, queue);
      await askJudge(store, { agent, queue }, caller.name);
      return agreementOf(store, agent, queue);
    },
  });
}
