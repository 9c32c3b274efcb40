// The set of lessons that a release holds, which it names by digest.
import { hash } from "node:crypto";
import { Refusal } from "../domain/errors.ts";
import type { ServedLesson } from "../domain/memory.ts";
import { canonicalJson } from "../domain/release.ts";
import type { LessonChange } from "../releases/proposal.ts";
import { lessonsToRetire } from "./catalogue.ts";
import { type Lesson, servedForm } from "./lesson.ts";
import type { LessonReader, LessonWriter } from "./stores.ts";

export const MAX_SET_SIZE = 50_000;

const idsOf = (lessons: Lesson[]): Set<string | null> => new Set(lessons.map(({ id }) => id));

function digestOf(lessons: Lesson[]): string {
  const content = canonicalJson(lessons.map(servedForm).sort((a, b) => (a.id < b.id ? -1 : 1)));
  return `v1:${hash("sha256", `spanwheel lessons v1\n${content}`)}`;
}

async function named(lessons: LessonReader, agent: string, ids: string[]): Promise<Lesson[]> {
  const found = (await lessons.get(ids)).filter((lesson) => lesson.agent === agent);
  const [missing] = new Set(ids).difference(idsOf(found));
  if (missing) throw new Refusal("not_found", `${agent} has no lesson ${missing}`);
  return found;
}

/** Stores the set that `change` makes of another, and gives its digest, which is null for an empty one. */
export async function changedSet(
  lessons: LessonWriter,
  agent: string,
  base: string | null,
  { add = [], retire = [] }: LessonChange,
): Promise<string | null> {
  const added =
    add === "proposed"
      ? (await lessons.list({ agent, status: "proposed" }, { limit: MAX_SET_SIZE + 1 })).items.reverse()
      : await named(lessons, agent, add);
  const retired = retire === "harmful" ? await lessonsToRetire(lessons, agent) : await named(lessons, agent, retire);
  const [addedIds, retiredIds] = [idsOf(added), idsOf(retired)];
  const stays = ({ id, replaced_by }: Lesson): boolean => !retiredIds.has(id) && !addedIds.has(replaced_by);
  const all = [...(await lessons.get(await lessons.set(base))), ...added].filter(stays);
  // A skill gives way to a later one of the same name.
  const members = [...new Map(all.map((lesson) => [lesson.name ?? lesson.id, lesson])).values()];
  if (members.length > MAX_SET_SIZE) throw new Refusal("too_large", `a release holds at most ${MAX_SET_SIZE} lessons`);
  if (members.length === 0) return null;
  const digest = digestOf(members);
  await lessons.addSet(
    digest,
    members.map(({ id }) => id),
  );
  return digest;
}

export interface SetDifference {
  total: number;
  added: ServedLesson[];
  removed: ServedLesson[];
}

export async function differenceOf(
  lessons: LessonReader,
  from: string | null,
  to: string | null,
): Promise<SetDifference> {
  const [before, after] = [new Set(await lessons.set(from)), new Set(await lessons.set(to))];
  const texts = async (ids: Set<string>): Promise<ServedLesson[]> => (await lessons.get([...ids])).map(servedForm);
  return {
    total: after.size,
    added: await texts(after.difference(before)),
    removed: await texts(before.difference(after)),
  };
}
