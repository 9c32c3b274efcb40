import type { Selectable } from "kysely";
import type { Training, TrainingEnding, TrainingOptions, TrainingProgress } from "../../api/trainings.ts";
import { newId } from "../../lib/ids.ts";
import { isoOf } from "../../lib/time.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import { type JobQueue, jobQueue, type Lease } from "../../storage/jobs.ts";
import type { Tables } from "../../storage/tables.ts";

export const LEASE_MS = 10_000;

export interface TrainingStore {
  /** Adds nothing, and returns the agent's open training instead, if it has one. */
  open(agent: string, options: TrainingOptions, actor: string): Promise<Training>;
  get(id: string): Promise<Training | undefined>;
  /** Newest first. */
  list(agent: string, limit: number): Promise<Training[]>;
  /** Takes or renews the lease. False if another holds it or the training has ended. */
  hold(lease: Lease, progress?: TrainingProgress): Promise<boolean>;
  letGo(lease: Lease): Promise<void>;
  note(id: string, made: Partial<Pick<Training, "release_id" | "cycle_id">>): Promise<void>;
  /** Also drops the model calls that wait for its trainer. It does nothing to one that has ended. */
  end(id: string, ending: TrainingEnding): Promise<void>;
}

const queueOn = (db: Db): JobQueue => jobQueue("training", db);

async function trainingOf(db: Db, { key, ...row }: Selectable<Tables["trainings"]>): Promise<Training> {
  const job = row.ended_at === null ? await queueOn(db).get(row.id) : undefined;
  return {
    ...row,
    started_at: isoOf(row.started_at),
    options: JSON.parse(row.options),
    progress: row.progress && JSON.parse(row.progress),
    running: Boolean(job?.holder) && (job?.due_at ?? 0) > Date.now(),
    ended_at: row.ended_at === null ? null : isoOf(row.ended_at),
    ending: row.ending && JSON.parse(row.ending),
  };
}

async function list(db: Db, where: { id: string } | { agent: string }, limit: number): Promise<Training[]> {
  const trainings = db.selectFrom("trainings").where((eb) => eb.and(where));
  const rows = await trainings.selectAll().orderBy("key", "desc").limit(limit).execute();
  return Promise.all(rows.map((row) => trainingOf(db, row)));
}

export function trainingStore(engine: Engine): TrainingStore {
  const { reader, writer } = engine;
  const update = (db: Db, id: string) => db.updateTable("trainings").where("id", "=", id).where("ended_at", "is", null);

  return {
    open: (agent, options, actor) =>
      engine.exclusively(`trainings:${agent}`, async (tx) => {
        const [newest] = await list(tx, { agent }, 1);
        if (newest && !newest.ending) return newest;
        const id = newId("trn");
        const started = { id, agent, started_by: actor, started_at: Date.now(), options: JSON.stringify(options) };
        const row = await tx.insertInto("trainings").values(started).returningAll().executeTakeFirstOrThrow();
        await queueOn(tx).enqueue([id], 0);
        await writeAudit(tx, { actor, action: "training.start", agent, subject: id, details: options });
        return trainingOf(tx, row);
      }),
    get: async (id) => (await list(reader, { id }, 1))[0],
    list: (agent, limit) => list(reader, { agent }, limit),
    hold: ({ id, holder }, progress) =>
      writer.transaction().execute(async (tx) => {
        const isHeld =
          (await queueOn(tx).renew({ id, holder }, Date.now() + LEASE_MS)) ||
          Boolean(await queueOn(tx).claim({ among: [id], holder, leaseMs: LEASE_MS }));
        if (isHeld && progress) await update(tx, id).set("progress", JSON.stringify(progress)).execute();
        return isHeld;
      }),
    letGo: async (lease) => void (await queueOn(writer).retry(lease, 0)),
    note: async (id, made) => void (await update(writer, id).set(made).execute()),
    end: (id, ending) =>
      writer.transaction().execute(async (tx) => {
        await update(tx, id)
          .set({ ended_at: Date.now(), ending: JSON.stringify(ending) })
          .execute();
        await queueOn(tx).remove([id]);
        await tx.deleteFrom("relayed_calls").where("training_id", "=", id).execute();
      }),
  };
}
