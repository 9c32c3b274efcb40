// Where text search could be overruled, by a ranker or by chance.
import type { Recalled } from "../../../api/memory.ts";
import type { Features } from "../../../api/rankers.ts";
import { MEMORY_ITEM, MOST_SHARED_WORDS, NO_LESSON } from "../../../model/memory.ts";
import { idsOf } from "../lesson.ts";
import { type Found, withinBudget } from "../select.ts";
import { stemOf, stemsOf, subjectOf } from "../similarity.ts";

/** `id` is the lesson's or the memory's. */
export type Option = Features & { id: string };

const LESSONS = { leave_out: 8, put_first: 3 };
const MEMORIES = { leave_out: 4, put_first: 2 };

/** The best that search tells, and the best that it passes over. A preference is never among them. */
export function optionsOf(found: Found): Option[] {
  const { lessons, memories } = toldOf(found);
  const told = new Set(idsOf([...lessons, ...memories]));
  const asked = new Set(found.words.map(stemOf));
  const among = (items: { id: string; item: string; text: string }[], most: typeof LESSONS): Option[] =>
    (["leave_out", "put_first"] as const).flatMap((change) =>
      items
        .filter(({ id }) => told.has(id) === (change === "leave_out"))
        .slice(0, most[change])
        .map(({ id, item, text }) => ({
          id,
          item,
          change,
          shared_words: Math.min(MOST_SHARED_WORDS, asked.intersection(stemsOf(text)).size),
          beside: found.matches.find((match) => match.id !== id)?.id ?? NO_LESSON,
        })),
    );
  const notes = found.ranked.memories.filter(({ kind }) => kind !== "preference");
  return [
    ...among(
      found.matches.map((lesson) => ({ id: lesson.id, item: lesson.id, text: subjectOf(lesson) })),
      LESSONS,
    ),
    ...among(
      notes.map(({ id, kind, content }) => ({ id, item: MEMORY_ITEM + kind, text: content })),
      MEMORIES,
    ),
  ];
}

/** What the query is told once these changes are made. The budget applies afterwards, so others move up or drop off. */
export function toldOf({ ranked, matches, tokens }: Found, changes: Option[] = []): Recalled {
  const moved = new Set(idsOf(changes));
  const first = new Set(idsOf(changes.filter(({ change }) => change === "put_first")));
  const reorder = <Item extends { id: string }>(usual: Item[], all: Item[]): Item[] => [
    ...all.filter(({ id }) => first.has(id)),
    ...usual.filter(({ id }) => !moved.has(id)),
  ];
  const [lessons, memories] = [reorder(ranked.lessons, matches), reorder(ranked.memories, ranked.memories)];
  return withinBudget({ ...ranked, lessons, memories }, tokens);
}
