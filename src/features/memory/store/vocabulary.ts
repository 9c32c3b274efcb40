// How many of an agent's served lessons hold each stem. Ranking costs time for every lesson that matches any word, and
// a word that thousands hold adds almost nothing to a rank, so a search keeps only its rarest words.

import { type Db, inBatches } from "../../../storage/engine.ts";
import { stemOf, stemsOf, subjectOf } from "../similarity.ts";
import type { LessonRow } from "./search.ts";

const MOST_MATCHES = 300;

/** `moved` are lessons that have just begun or ceased to be served. */
export async function countStems(tx: Db, agent: string, moved: LessonRow[]): Promise<void> {
  const changes = new Map<string, number>();
  for (const row of moved) {
    for (const stem of stemsOf(subjectOf(row)))
      changes.set(stem, (changes.get(stem) ?? 0) + (row.status === "served" ? 1 : -1));
  }
  await inBatches([...changes], (batch) =>
    tx
      .insertInto("lesson_stems")
      .values(batch.map(([stem, lessons]) => ({ agent, stem, lessons })))
      .onConflict((conflict) =>
        conflict
          .columns(["agent", "stem"])
          .doUpdateSet((eb) => ({ lessons: eb("lesson_stems.lessons", "+", eb.ref("excluded.lessons")) })),
      ),
  );
  await tx.deleteFrom("lesson_stems").where("agent", "=", agent).where("lessons", "=", 0).execute();
}

/** The rarest word that occurs at all is always kept. */
export async function rarestOf(db: Db, agents: string[], words: string[]): Promise<string[]> {
  if (words.length < 2) return words;
  const rows = await db
    .selectFrom("lesson_stems")
    .select(["stem", "lessons"])
    .where("agent", "in", agents)
    .where("stem", "in", words.map(stemOf))
    .execute();
  const matches = new Map<string, number>();
  for (const { stem, lessons } of rows) matches.set(stem, (matches.get(stem) ?? 0) + lessons);
  let total = 0;
  const common = new Set<string>();
  for (const [stem, lessons] of [...matches].sort((a, b) => a[1] - b[1] || (a[0] < b[0] ? -1 : 1))) {
    if (total > 0 && total + lessons > MOST_MATCHES) common.add(stem);
    total += lessons;
  }
  return words.filter((word) => !common.has(stemOf(word)));
}
