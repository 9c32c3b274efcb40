// Reads the choices that recalls logged, with what followed them.
import { sql } from "kysely";
import type { Ranker } from "../../../api/rankers.ts";
import { MAX_RANKER_TURNS } from "../../../model/memory.ts";
import { type Db, inBatches } from "../../../storage/engine.ts";
import { turnsWithIds } from "../../../storage/traces/turn-rows.ts";
import { SOLVED } from "../counts.ts";
import { idsOf } from "../lesson.ts";
import type { LoggedTurn } from "../ranker/gain.ts";

const PAGE_ROWS = 250;

/** Unrated turns count too, since whether a user rates a turn depends on how it went. */
const SCORE = sql<number>`coalesce(reward,
  case when outcome = 'failed' or failed_calls > 0 then 0 else ${sql.lit(SOLVED)} end)`;

/** Whether a turn recalls again depends on what it was first told. */
const IS_FIRST_OF_TURN = sql<boolean>`not exists (select 1 from recalls as earlier
  where earlier.trajectory_id = recalls.trajectory_id and earlier.key + 0 < recalls.key)`;

export class ChoiceReader {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** The newest recorded turns that recalled after `after`, newest first. */
  async turns(agent: string, after = 0): Promise<LoggedTurn[]> {
    const logged = this.#db
      .selectFrom("recalls")
      .select(["key", "at", "choices", SCORE.as("score")])
      .select(sql<string>`coalesce(conversation_id, trajectory_id)`.as("conversation"))
      .where("agent", "=", agent)
      .where("choices", "is not", null)
      .where("trajectory_id", "is not", null)
      .where(IS_FIRST_OF_TURN)
      .$narrowType<{ choices: string }>()
      .orderBy("key", "desc");
    const turns: LoggedTurn[] = [];
    for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before && turns.length < MAX_RANKER_TURNS; ) {
      const rows = await logged.where("key", "<", before).limit(PAGE_ROWS).execute();
      const later = rows.filter(({ at }) => at > after);
      turns.push(...later.map(({ key, choices, ...turn }) => ({ ...turn, choices: JSON.parse(choices) })));
      // Keys follow time closely, so a page without a later turn is the end.
      before = later.length > 0 ? rows[PAGE_ROWS - 1]?.key : undefined;
    }
    return turns;
  }

  /** Those of the turns and conversations that a ranker may have learned from. */
  async sourcesOf({ agent, until }: Ranker, turnIds: string[], conversationIds: string[]): Promise<string[]> {
    const read = this.#db
      .selectFrom("recalls")
      .where(sql`agent || ''`, "=", agent)
      .where("choices", "is not", null)
      .where(sql<boolean>`at + 0 <= ${Date.parse(until)}`);
    const among = async (column: "trajectory_id" | "conversation_id", ids: string[]): Promise<string[]> => {
      const rows = await inBatches(ids, (batch) => read.select(column).distinct().where(column, "in", batch));
      return rows.flatMap((row) => row[column] ?? []);
    };
    // An expired turn took its recalls along, so nothing shows that it was not among them.
    const expired = new Set(turnIds).difference(new Set(idsOf(await turnsWithIds(this.#db, turnIds))));
    return [
      ...expired,
      ...(await among("trajectory_id", turnIds)),
      ...(await among("conversation_id", conversationIds)),
    ];
  }
}
