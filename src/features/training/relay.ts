// Carries model calls to a trainer, which fetches them. So it needs no open port, and the service calls no new address.

import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "../../lib/ids.ts";
import type { Engine } from "../../storage/engine.ts";
import type { Lease } from "../../storage/jobs.ts";
import { trainingStore } from "./store.ts";

const POLL_MS = 25;
/** A call that has waited this long is no longer looked for so eagerly. */
const EAGER_MS = 5000;
const SLOW_POLL_MS = 250;
const CLAIM_WAIT_MS = 10_000;
const MAX_CLAIMED = 64;

interface Reply {
  status: number;
  body: string;
}

export interface Relay {
  /** Waits for as long as the training is open, so a trainer that was killed can take up its measurement. */
  fetchFor(trainingId: string): typeof fetch;
  /** Resolves once the trainer serves the weights that are measured, or the training has ended. */
  untilServed(trainingId: string, signal?: AbortSignal): Promise<void>;
  /** Those that this trainer has not been given, which includes what an earlier one left unanswered. */
  claim(lease: Lease, signal: AbortSignal): Promise<{ id: string; request: string }[]>;
  reply(lease: Lease, id: string, reply: Reply): Promise<void>;
}

export function relay(engine: Engine): Relay {
  const { reader, writer } = engine;
  async function replyTo(id: string, trainingId: string, signal?: AbortSignal): Promise<Reply> {
    const call = reader
      .selectFrom("relayed_calls")
      .innerJoin("trainings", "trainings.id", "training_id")
      .select("reply")
      .where("relayed_calls.id", "=", id)
      .where("ended_at", "is", null);
    for (const startedAt = Date.now(); ; ) {
      await sleep(Date.now() - startedAt < EAGER_MS ? POLL_MS : SLOW_POLL_MS, undefined, { signal });
      const row = await call.executeTakeFirst();
      if (!row) return { status: 410, body: `the training ${trainingId} has ended, or an erasure withdrew this call` };
      if (row.reply) return JSON.parse(row.reply);
    }
  }

  return {
    fetchFor: (training_id) => async (_url, init) => {
      const id = newId("call");
      await writer
        .insertInto("relayed_calls")
        .values({ id, training_id, request: String(init?.body) })
        .execute();
      try {
        const { status, body } = await replyTo(id, training_id, init?.signal ?? undefined);
        return new Response(body || null, { status, headers: { "content-type": "application/json" } });
      } finally {
        await writer.deleteFrom("relayed_calls").where("id", "=", id).execute();
      }
    },

    async untilServed(id, signal) {
      for (; ; await sleep(SLOW_POLL_MS, undefined, { signal })) {
        const { ending, running, progress } = (await trainingStore(engine).get(id)) ?? {};
        if (ending || (running && progress?.stage === "measuring")) return;
      }
    },

    async claim({ id, holder }, signal) {
      const waiting = reader
        .selectFrom("relayed_calls")
        .select("id")
        .where("training_id", "=", id)
        .where("reply", "is", null)
        .where((eb) => eb.or([eb("holder", "is", null), eb("holder", "!=", holder)]))
        .orderBy("key")
        .limit(MAX_CLAIMED);
      for (const until = Date.now() + CLAIM_WAIT_MS; Date.now() < until && !signal.aborted; await sleep(POLL_MS)) {
        const ids = (await waiting.execute()).map((call) => call.id);
        if (ids.length > 0)
          return writer
            .updateTable("relayed_calls")
            .set({ holder })
            .where("id", "in", ids)
            .returning(["id", "request"])
            .execute();
      }
      return [];
    },

    async reply({ id: training_id, holder }, id, { status, body }) {
      await writer
        .updateTable("relayed_calls")
        .set("reply", JSON.stringify({ status, body }))
        .where((eb) => eb.and({ id, training_id, holder }))
        .execute();
    },
  };
}
