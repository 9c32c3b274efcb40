// The set of lessons that a release holds, with their ranker, which it names by one digest.
import { hash } from "node:crypto";
import type { Lesson, LessonDifference, Withdrawal } from "../../api/lessons.ts";
import type { LessonChange } from "../../api/proposal.ts";
import type { Ranker } from "../../api/rankers.ts";
import { Refusal } from "../../lib/errors.ts";
import { canonicalJson } from "../../model/release.ts";
import { idsOf, servedForm } from "./lesson.ts";
import { lessonsToRetire } from "./review.ts";
import type { LessonReader } from "./store/lesson-reader.ts";
import type { LessonWriter } from "./store/lesson-writer.ts";

export const MAX_SET_SIZE = 50_000;

function digestOf(lessons: Lesson[], ranker: Ranker | null): string {
  const content = canonicalJson(lessons.map(servedForm).sort((a, b) => (a.id < b.id ? -1 : 1)));
  return `v1:${hash("sha256", `spanwheel lessons v1\n${content}${ranker ? `\n${canonicalJson(ranker)}` : ""}`)}`;
}

async function named(lessons: LessonReader, agent: string, ids: string[]): Promise<Lesson[]> {
  const found = (await lessons.get(ids)).filter((lesson) => lesson.agent === agent);
  const [missing] = new Set(ids).difference(new Set(idsOf(found)));
  if (missing) throw new Refusal("not_found", `${agent} has no lesson ${missing}`);
  return found;
}

async function namedRanker(lessons: LessonReader, agent: string, id: string | null): Promise<Ranker | null> {
  const ranker = await lessons.rankers.get(id);
  if (id !== null && ranker?.agent !== agent) throw new Refusal("not_found", `${agent} has no ranker ${id}`);
  return ranker;
}

/** Those that a person has turned away from since a release took them in. */
function withdrawalsOf(lessons: Lesson[]): Withdrawal[] {
  return lessons.flatMap(({ id, status, replaced_by }): Withdrawal[] => {
    if (status === "dismissed") return [{ id, how: "dismissed" }];
    return status === "replaced" || (status === "retired" && replaced_by) ? [{ id, how: "reworded" }] : [];
  });
}

/** Stores the set that `change` makes of another, and gives its digest, which is null for an empty one. */
export async function changedSet(
  lessons: LessonWriter,
  agent: string,
  base: string | null,
  { add = [], retire = [], ranker: rankerId }: LessonChange,
): Promise<string | null> {
  const added =
    add === "proposed"
      ? (await lessons.list({ agent, status: "proposed" }, { limit: MAX_SET_SIZE + 1 })).items.reverse()
      : await named(lessons, agent, add);
  const retired = retire === "harmful" ? await lessonsToRetire(lessons, agent) : await named(lessons, agent, retire);
  const [addedIds, retiredIds] = [new Set<string | null>(idsOf(added)), new Set(idsOf(retired))];
  const stays = ({ id, replaced_by }: Lesson): boolean => !retiredIds.has(id) && !addedIds.has(replaced_by);
  const all = [...(await lessons.get(await lessons.idsIn(base))), ...added].filter(stays);
  // A skill gives way to a later one of the same name.
  const members = [...new Map(all.map((lesson) => [lesson.name ?? lesson.id, lesson])).values()];
  if (members.length > MAX_SET_SIZE) throw new Refusal("too_large", `a release holds at most ${MAX_SET_SIZE} lessons`);
  const ranker = await (rankerId === undefined ? lessons.rankers.of(base) : namedRanker(lessons, agent, rankerId));
  if (members.length === 0 && !ranker) return null;
  const [withdrawn] = withdrawalsOf(members.filter(({ id }) => addedIds.has(id)));
  if (withdrawn) throw new Refusal("conflict", `${withdrawn.id} was ${withdrawn.how}; restore it first`);
  const digest = digestOf(members, ranker);
  await lessons.addSet(digest, idsOf(members), ranker?.id ?? null);
  return digest;
}

export async function differenceOf(
  lessons: LessonReader,
  from: string | null,
  to: string | null,
): Promise<LessonDifference> {
  const [before, after] = [new Set(await lessons.idsIn(from)), new Set(await lessons.idsIn(to))];
  const erased = await lessons.missing(before.union(after));
  const gained = after.difference(before);
  const added = await lessons.get([...gained]);
  const [earlier, ranker] = [await lessons.rankers.of(from), await lessons.rankers.of(to)];
  const keeps_ranker = earlier?.id === ranker?.id;
  return {
    total: after.difference(erased).size,
    added: added.map(servedForm),
    removed: (await lessons.get([...before.difference(after)])).map(servedForm),
    erased: [...erased],
    withdrawn: [
      ...withdrawalsOf(added),
      ...[...gained.intersection(erased)].map((id) => ({ id, how: "erased" as const })),
    ],
    ranker: ranker && (await lessons.rankers.viewOf(ranker)),
    ended_ranker: earlier && !keeps_ranker ? earlier.id : null,
    keeps_ranker,
  };
}
