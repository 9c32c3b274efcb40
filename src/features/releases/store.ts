import type { Selectable } from "kysely";
import type { LessonDifference } from "../../api/lessons.ts";
import type { LessonChange } from "../../api/proposal.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { ReleaseVerdict } from "../../api/verdicts.ts";
import type { AuditEntry, AuditStore } from "../../model/audit.ts";
import { requireVisible } from "../../model/caller.ts";
import { maskSecrets } from "../../model/secrets.ts";
import type { Metered } from "../../model/usage.ts";
import { addActivation, type Pointer, readPointer } from "../../storage/activations.ts";
import { writeAudit } from "../../storage/audit.ts";
import { type Db, type Engine, upsert } from "../../storage/engine.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Tables } from "../../storage/tables.ts";

/** Only `state`, `decision` and `replaced_id` ever change, and only once. */
export interface StoredRelease
  extends Omit<ReleaseView, "status" | "verdict" | "baseline" | "concerns" | "generation"> {
  state: "candidate" | "approved" | "rejected";
  /** Besides `created_by`: who started the cycle that found it, or sent its weights. */
  also_by?: string[];
}

/** What releases need of the feature that keeps lessons. A set is named by its digest, and null is the empty one. */
export interface LessonSets {
  difference(from: string | null, to: string | null, db: Db): Promise<LessonDifference>;
  /** Stores the set that `change` makes of `base`. */
  change(tx: Db, agent: string, base: string | null, change: LessonChange): Promise<string | null>;
  serve(tx: Db, agent: string, digest: string | null): Promise<void>;
  /** Those of the turns in which lessons were recalled. */
  recalledIn(turnIds: string[]): Promise<Set<string>>;
}

export interface ReleaseStores extends TrajectoryStores, Metered {
  audit: AuditStore;
  settings: SettingsStore;
  keys: { makerOf(id: string): Promise<string | null> };
  releases: ReleaseStore;
  lessonSets: LessonSets;
}

/** Lessons and releases change under one lock, since each activation changes both. */
export const releaseLock = (agent: string): string => `releases:${agent}`;

function releaseOf({ key, proposal, decision, ...row }: Selectable<Tables["releases"]>): StoredRelease {
  return { ...row, ...JSON.parse(proposal), decision: decision && JSON.parse(decision) };
}

export class ReleaseReader {
  readonly db: Db;

  constructor(db: Db) {
    this.db = db;
  }

  async get(id: string | null): Promise<StoredRelease | null> {
    const row = id && (await this.db.selectFrom("releases").selectAll().where("id", "=", id).executeTakeFirst());
    return row ? releaseOf(row) : null;
  }

  /** Newest first. */
  async list(agent: string): Promise<StoredRelease[]> {
    const rows = this.db.selectFrom("releases").selectAll().where("agent", "=", agent).orderBy("key", "desc");
    return (await rows.execute()).map(releaseOf);
  }

  /** An agent that never had a release is at generation 0. */
  pointer(agent: string): Promise<Pointer> {
    return readPointer(this.db, agent);
  }

  async active(agent: string): Promise<StoredRelease | null> {
    return this.get((await this.pointer(agent)).release_id);
  }

  /** Oldest first. */
  async verdicts(digest: string): Promise<ReleaseVerdict[]> {
    const rows = this.db.selectFrom("verdicts").select("finding").where("digest", "=", digest).orderBy("key");
    return (await rows.execute()).map(({ finding }) => ({ digest, ...JSON.parse(finding) }));
  }
}

export const requireRelease = async (
  releases: ReleaseReader,
  id: string,
  agent: string | null = null,
): Promise<StoredRelease> => requireVisible((await releases.get(id)) ?? undefined, agent, "release");

export class ReleaseWriter extends ReleaseReader {
  async add({ id, agent, state, decision, replaced_id, ...content }: StoredRelease): Promise<void> {
    const row = { id, agent, state, proposal: JSON.stringify(content) };
    await this.db.insertInto("releases").values(row).execute();
  }

  async decide({ id, state, decision, replaced_id }: StoredRelease): Promise<void> {
    const decided = { state, decision: maskSecrets(JSON.stringify(decision)), replaced_id };
    await this.db.updateTable("releases").set(decided).where("id", "=", id).execute();
  }

  /** Makes a release, or none, the active one, serves its lessons and starts a new generation. */
  async activate(agent: string, release: StoredRelease | null, lessonSets: LessonSets): Promise<void> {
    await addActivation(this.db, agent, release);
    await lessonSets.serve(this.db, agent, release?.lessons_digest ?? null);
  }

  /** For the service's own campaigns; no route leads here. */
  async addVerdict({ digest, ...finding }: ReleaseVerdict): Promise<void> {
    const row = { digest, finding: JSON.stringify(finding) };
    await this.db.insertInto("verdicts").values(row).execute();
  }

  audit(entry: AuditEntry): Promise<void> {
    return writeAudit(this.db, entry);
  }
}

export class ReleaseStore extends ReleaseReader {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    super(engine.reader);
    this.#engine = engine;
  }

  /** Runs `change` atomically, while nobody else changes this agent's releases. */
  change<T>(agent: string, change: (releases: ReleaseWriter) => Promise<T>): Promise<T> {
    return this.#engine.exclusively(releaseLock(agent), (tx) => change(new ReleaseWriter(tx)));
  }

  noteFetch(agent: string): Promise<void> {
    return upsert(this.#engine.writer, "release_fetches", ["agent"], [{ agent, at: Date.now() }]);
  }

  /** Agents that have a release or have asked for one. */
  async agents(): Promise<string[]> {
    const fetchers = this.db.selectFrom("release_fetches").select("agent");
    return (await this.db.selectFrom("releases").select("agent").union(fetchers).execute()).map(({ agent }) => agent);
  }
}
