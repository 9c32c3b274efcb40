// An agent's pointer is its newest activation, so history and pointer cannot disagree.

import type { Activation, Activations } from "../analysis/release-of.ts";
import { isoOf } from "../lib/time.ts";
import { providerOf, type ServedRelease } from "../model/release.ts";
import type { Db } from "./engine.ts";
import { advance } from "./state.ts";

export interface Pointer {
  agent: string;
  release_id: string | null;
  /** Grows by one each time `release_id` changes. */
  generation: number;
  moved_at: string | null;
  last_fetch_at: string | null;
}

export async function readPointer(db: Db, agent: string): Promise<Pointer> {
  const newest = await db
    .selectFrom("activations")
    .selectAll()
    .where("agent", "=", agent)
    .orderBy("generation", "desc")
    .limit(1)
    .executeTakeFirst();
  const fetched = await db.selectFrom("release_fetches").select("at").where("agent", "=", agent).executeTakeFirst();
  return {
    agent,
    release_id: newest?.release_id ?? null,
    generation: newest?.generation ?? 0,
    moved_at: newest ? isoOf(newest.at) : null,
    last_fetch_at: fetched ? isoOf(fetched.at) : null,
  };
}

function marksOf({ id, digest, prompt, model }: ServedRelease): Activation["release"] {
  return {
    id,
    digest,
    has_prompt: prompt !== null,
    provider: model ? providerOf(model) : undefined,
    model: model?.name,
  };
}

export async function addActivation(tx: Db, agent: string, release: ServedRelease | null): Promise<void> {
  const { generation } = await readPointer(tx, agent);
  const marks = release && JSON.stringify(marksOf(release));
  await tx
    .insertInto("activations")
    .values({ agent, generation: generation + 1, at: Date.now(), release_id: release?.id ?? null, marks })
    .execute();
  await advance(tx, "activations");
}

export async function readActivations(db: Db): Promise<Activations> {
  const rows = await db.selectFrom("activations").select(["agent", "at", "marks"]).orderBy("generation").execute();
  const activations = rows.map(({ agent, at, marks }) => ({
    agent,
    at,
    release: marks ? JSON.parse(marks) : undefined,
  }));
  return Map.groupBy(activations, ({ agent }) => agent);
}
