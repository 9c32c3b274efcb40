import type { Selectable } from "kysely";
import { maskSecrets } from "../../model/secrets.ts";
import { addActivation, readPointer } from "../../storage/activations.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";
import { lessonReader } from "../memory/store/lesson-reader.ts";
import { lessonWriter, serveLessons } from "../memory/store/lessons.ts";
import type { ReleaseReader, ReleaseStore, ReleaseWriter, StoredRelease } from "./stores.ts";

/** Lessons and releases change under one lock, since each activation changes both. */
export const releaseLock = (agent: string): string => `releases:${agent}`;

const releaseOf = ({
  id,
  agent,
  proposal,
  state,
  decision,
  replaced_id,
}: Selectable<Tables["releases"]>): StoredRelease => ({
  id,
  agent,
  ...JSON.parse(proposal),
  state,
  decision: decision && JSON.parse(decision),
  replaced_id,
});

function releaseReader(db: Db): Omit<ReleaseReader, "lessons"> {
  const releases = db.selectFrom("releases").selectAll();
  return {
    get: async (id) => (await releases.where("id", "=", id).execute()).map(releaseOf)[0],
    list: async (agent) => (await releases.where("agent", "=", agent).orderBy("key", "desc").execute()).map(releaseOf),
    pointer: (agent) => readPointer(db, agent),
    async verdicts(digest) {
      const rows = await db
        .selectFrom("verdicts")
        .select("finding")
        .where("digest", "=", digest)
        .orderBy("key")
        .execute();
      return rows.map(({ finding }) => ({ digest, ...JSON.parse(finding) }));
    },
  };
}

function releaseWriter(engine: Engine, tx: Db, lockedAgent: string): ReleaseWriter {
  return {
    ...releaseReader(tx),
    lessons: lessonWriter(engine, tx),
    async add({ id, agent, state, decision, replaced_id, ...proposal }) {
      await tx
        .insertInto("releases")
        .values({ id, agent, state, proposal: JSON.stringify(proposal) })
        .execute();
    },
    async decide(id, state, decision, replaced_id) {
      await tx
        .updateTable("releases")
        .set({ state, decision: maskSecrets(JSON.stringify(decision)), replaced_id })
        .where("id", "=", id)
        .execute();
    },
    async activate(release) {
      await addActivation(tx, lockedAgent, release);
      await serveLessons(engine, tx, lockedAgent, release?.lessons_digest ?? null);
    },
    async addVerdict({ digest, ...finding }) {
      await tx
        .insertInto("verdicts")
        .values({ digest, finding: JSON.stringify(finding) })
        .execute();
    },
    audit: (entry) => writeAudit(tx, entry),
  };
}

export function releaseStore(engine: Engine): ReleaseStore {
  const { reader, writer } = engine;
  return {
    ...releaseReader(reader),
    lessons: lessonReader(engine, reader),
    change: (agent, change) => engine.exclusively(releaseLock(agent), (tx) => change(releaseWriter(engine, tx, agent))),
    async noteFetch(agent) {
      const at = Date.now();
      await writer
        .insertInto("release_fetches")
        .values({ agent, at })
        .onConflict((conflict) => conflict.column("agent").doUpdateSet({ at }))
        .execute();
    },
    async agents() {
      const rows = await reader
        .selectFrom("releases")
        .select("agent")
        .union(reader.selectFrom("release_fetches").select("agent"))
        .execute();
      return rows.map(({ agent }) => agent);
    },
  };
}
