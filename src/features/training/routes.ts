import { Readable } from "node:stream";
import { type App, serve, whenGone } from "../../api/server.ts";
import { sendSlowly } from "../../api/slow-answer.ts";
import { type Training, trainingApi } from "../../api/trainings.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor, type Caller } from "../../model/caller.ts";
import type { Lease } from "../../storage/jobs.ts";
import type { Context } from "../feature.ts";
import { recordedExamples } from "./examples/recorded.ts";
import { type Trier, tasksToTry, trierFor } from "./examples/tries.ts";
import {
  cancelTraining,
  finishTraining,
  measureWeights,
  openTraining,
  requireOpen,
  requireTraining,
} from "./lifecycle.ts";
import type { TrainingStores } from "./stores.ts";

/** It holds recordings in memory, and knows nothing of what was erased or recorded since it read them. */
const TRIER_KEPT_MS = 60_000;

type About = { caller: Caller; params: { id: string } };

export function trainingRoutes(app: App, { store }: Context<TrainingStores>): void {
  const any = ({ caller, params }: About): Promise<Training> => requireTraining(store, params.id, caller.agent);
  const open = ({ caller, params }: About): Promise<Training> => requireOpen(store, params.id, caller.agent);
  const triers = new Map<string, Promise<Trier>>();

  function trierOf(training: Training): Promise<Trier> {
    const known = triers.get(training.id);
    if (known) return known;
    const trier = trierFor(store, training);
    triers.set(training.id, trier);
    setTimeout(() => triers.delete(training.id), TRIER_KEPT_MS).unref();
    return trier;
  }

  async function held(about: About, holder: string, progress?: Training["progress"]): Promise<Lease> {
    const lease = { id: (await open(about)).id, holder };
    if (!(await store.trainings.hold(lease, progress ?? undefined)))
      throw new Refusal("conflict", "another trainer runs this training");
    return lease;
  }

  serve(app, trainingApi, {
    "POST /v1/agents/:agent/trainings": ({ caller, params, body }) =>
      openTraining(store, agentFor(caller, params.agent), body, caller.name),
    "GET /v1/agents/:agent/trainings": async ({ caller, params, query }) => ({
      items: await store.trainings.list(agentFor(caller, params.agent), query.limit),
    }),
    "GET /v1/trainings/:id": any,
    "POST /v1/trainings/:id/cancel": async (request) => {
      await cancelTraining(store, (await any(request)).id, `Cancelled by ${request.caller.name}.`);
      return any(request);
    },
    "POST /v1/trainings/:id/heartbeat": async (request) => {
      const lease = await held(request, request.body.holder, request.body.progress);
      if (request.body.leaving) await store.trainings.letGo(lease);
      return {};
    },
    "GET /v1/trainings/:id/examples": async (request, reply) => {
      const examples = Readable.from(recordedExamples(store, await open(request), whenGone(reply)));
      return reply.type("application/x-ndjson").send(examples.map((example) => `${JSON.stringify(example)}\n`));
    },
    "GET /v1/trainings/:id/tasks": async (request) => ({
      items: (await tasksToTry(store, await open(request))).map(({ id, origin }) => ({
        id,
        trajectory_id: origin.type === "mined" ? origin.trajectory_id : null,
      })),
    }),
    "POST /v1/trainings/:id/tries": async (request, reply) => {
      const attempt = await (await trierOf(await open(request)))(request.body.task_id);
      return sendSlowly(reply, ({ signal }) => attempt(request.body.seed, signal));
    },
    "POST /v1/trainings/:id/calls/claim": async (request, reply) => ({
      items: await store.relay.claim(await held(request, request.body.holder), whenGone(reply)),
    }),
    "POST /v1/trainings/:id/calls/reply": async (request) => {
      const { holder, id, ...reply } = request.body;
      await store.relay.reply({ id: (await open(request)).id, holder }, id, reply);
      return {};
    },
    "POST /v1/trainings/:id/candidate": async (request) => {
      await measureWeights(store, await open(request), request.body, request.caller.name);
      return any(request);
    },
    "POST /v1/trainings/:id/finish": async (request) => {
      await finishTraining(store, await any(request));
      return any(request);
    },
  });
}
