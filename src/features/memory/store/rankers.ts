import type { Ranker, RankerView } from "../../../api/rankers.ts";
import { truncate } from "../../../lib/text.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import { releaseLock } from "../../releases/index.ts";
import { type Rank, rankBy, TEXT_SEARCH } from "../ranker/rank.ts";

/** Besides those that a release holds. */
const KEPT_RANKERS = 20;
const TITLE_LENGTH = 60;

export class RankerReader {
  protected readonly db: Db;

  constructor(db: Db) {
    this.db = db;
  }

  async get(id: string | null): Promise<Ranker | null> {
    const row = id && (await this.db.selectFrom("rankers").select("ranker").where("id", "=", id).executeTakeFirst());
    return row ? JSON.parse(row.ranker) : null;
  }

  /** The ranker of a release's set of lessons. */
  async of(digest: string | null): Promise<Ranker | null> {
    const sets = this.db.selectFrom("lesson_sets").select("ranker_id");
    const set = digest ? await sets.where("digest", "=", digest).executeTakeFirst() : undefined;
    return this.get(set?.ranker_id ?? null);
  }

  protected async servedId(agent: string): Promise<string | null> {
    const served = this.db.selectFrom("rankers").select("id").where("agent", "=", agent).where("served", "=", 1);
    return (await served.executeTakeFirst())?.id ?? null;
  }

  /** Titles are looked up each time, so that an erased lesson leaves only its id in a ranker. */
  async viewOf(ranker: Ranker): Promise<RankerView> {
    const named = new Set(ranker.rules.flatMap(({ item, beside, except_beside }) => [item, beside, ...except_beside]));
    const rows = this.db.selectFrom("lessons").select(["id", "agent", "name", "content"]);
    const lessons = await inBatches([...named], (batch) => rows.where("id", "in", batch));
    const titles = lessons
      .filter(({ agent }) => agent === ranker.agent)
      .map(({ id, name, content }) => [id, truncate(name ?? content, TITLE_LENGTH)]);
    return { ...ranker, served: (await this.servedId(ranker.agent)) === ranker.id, titles: Object.fromEntries(titles) };
  }

  async view(id: string): Promise<RankerView | null> {
    const ranker = await this.get(id);
    return ranker && this.viewOf(ranker);
  }
}

/** Makes the ranker of a set, or none, the agent's. It is a part of a release's activation. */
export async function serveRanker(tx: Db, agent: string, digest: string | null): Promise<void> {
  const rankers = tx.updateTable("rankers").where("agent", "=", agent);
  await rankers.set({ served: 0 }).where("served", "=", 1).execute();
  const held = tx.selectFrom("lesson_sets").select("ranker_id").where("digest", "=", digest);
  await rankers.set({ served: 1 }).where("id", "in", held).execute();
}

export class RankerStore extends RankerReader {
  readonly #engine: Engine;
  /** By agent. A ranker never changes, so a recall reads only which one is served. */
  readonly #ready = new Map<string, { id: string; rank: Rank }>();

  constructor(engine: Engine) {
    super(engine.reader);
    this.#engine = engine;
  }

  async served(agent: string): Promise<Rank> {
    const [id, ready] = [await this.servedId(agent), this.#ready.get(agent)];
    if (ready?.id === id) return ready.rank;
    const ranker = await this.get(id);
    if (!ranker) return TEXT_SEARCH;
    const rank = rankBy(ranker);
    this.#ready.set(agent, { id: ranker.id, rank });
    return rank;
  }

  async list(agent: string): Promise<RankerView[]> {
    const rows = await this.db
      .selectFrom("rankers")
      .select("ranker")
      .where("agent", "=", agent)
      .where((eb) => eb("served", "=", 1).or("id", "in", newestOf(this.db, agent)))
      .orderBy("key", "desc")
      .execute();
    return Promise.all(rows.map(({ ranker }) => this.viewOf(JSON.parse(ranker))));
  }

  /** Drops old ones, under the lock that keeps a release from taking one meanwhile. */
  async add(ranker: Ranker): Promise<RankerView> {
    const { id, agent } = ranker;
    await this.#engine.exclusively(releaseLock(agent), async (tx) => {
      const insert = tx.insertInto("rankers").onConflict((conflict) => conflict.column("id").doNothing());
      await insert.values({ id, agent, served: 0, ranker: JSON.stringify(ranker) }).execute();
      const held = tx.selectFrom("lesson_sets").select("ranker_id").where("ranker_id", "is not", null);
      const old = tx.deleteFrom("rankers").where("agent", "=", agent).where("id", "not in", newestOf(tx, agent));
      await old.where("id", "not in", held).execute();
    });
    return this.viewOf(ranker);
  }
}

const newestOf = (db: Db, agent: string) =>
  db.selectFrom("rankers").select("id").where("agent", "=", agent).orderBy("key", "desc").limit(KEPT_RANKERS);
