// Lessons as an operator sees and changes them.
import type { EvidenceLink, Lesson, LessonDetail, LessonInput, LessonView } from "../../api/lessons.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Caller } from "../../model/caller.ts";
import { maskerFor } from "../../model/masks.ts";
import { LEAST_HARMFUL_TO_RETIRE, shouldRetire, sumOf } from "./counts.ts";
import { type Learned, learn, reopen, requireLesson } from "./learn.ts";
import { idsOf } from "./lesson.ts";
import type { LessonReader } from "./store/lesson-reader.ts";
import type { MemoryStores } from "./stores.ts";

const SHOWN_EVIDENCE = 100;

export async function viewsOf(lessons: LessonReader, items: Lesson[]): Promise<LessonView[]> {
  const ids = idsOf(items);
  const [counts, evidence] = await Promise.all([lessons.counts(ids), lessons.evidenceCounts(ids)]);
  const byLesson = Map.groupBy(counts, ({ lesson_id }) => lesson_id);
  return items.map((lesson) => {
    const by_agent = (byLesson.get(lesson.id) ?? []).map(({ lesson_id, ...row }) => row);
    const total = sumOf(by_agent);
    const should_retire = lesson.status === "served" && shouldRetire(total);
    return { ...lesson, ...total, evidence_count: evidence.get(lesson.id) ?? 0, should_retire, by_agent };
  });
}

export async function lessonsToRetire(lessons: LessonReader, agent: string): Promise<LessonView[]> {
  const doubted = await lessons.harmful(agent, LEAST_HARMFUL_TO_RETIRE);
  return (await viewsOf(lessons, doubted)).filter(({ should_retire }) => should_retire);
}

export async function viewLesson(stores: MemoryStores, id: string, agent: string | null = null): Promise<LessonDetail> {
  const lesson = await requireLesson(stores.lessons, id, agent);
  const [view] = await viewsOf(stores.lessons, [lesson]);
  const links = await stores.lessons.evidence([id]);
  // A correction can come before its turn's spans do.
  const withTurn = async (link: EvidenceLink): Promise<EvidenceLink> => ({
    ...link,
    trajectory_id: link.trajectory_id ?? (await stores.feedback.get(link.id))?.trajectory_id ?? null,
  });
  return { ...(view as LessonView), evidence: await Promise.all(links.slice(-SHOWN_EVIDENCE).reverse().map(withTurn)) };
}

export async function addLesson(
  stores: MemoryStores,
  agent: string,
  { content, situation = null, name = null, replaces }: LessonInput,
  actor: string,
): Promise<Learned> {
  const masked = await maskerFor(stores, agent);
  return stores.lessons.change(agent, async (lessons) => {
    const text = masked({ kind: name ? "skill" : "lesson", name, situation, content } as const);
    const offer = { agent, ...text, source: "manual", created_by: actor, replaces: replaces ?? undefined } as const;
    // Only what is proposed without a person can be turned away.
    const learned = (await learn(lessons, offer)) as Learned;
    if (learned.isNew) await lessons.audit({ actor, action: "lesson.add", agent, subject: learned.lesson.id });
    return learned;
  });
}

/** None of these touches a served lesson, so none changes a production agent. */
export async function changeLesson(
  { lessons: store }: MemoryStores,
  action: "dismiss" | "restore" | "remove",
  id: string,
  caller: Caller,
): Promise<void> {
  const { agent } = await requireLesson(store, id, caller.agent);
  await store.change(agent, async (lessons) => {
    const lesson = await requireLesson(lessons, id);
    if (lesson.status === "served")
      throw new Refusal("conflict", "this lesson is being served; first approve a release that retires it");
    if (action === "dismiss") await lessons.setStatus(id, "dismissed");
    if (action === "restore") await reopen(lessons, lesson);
    if (action === "remove") await lessons.remove(id);
    await lessons.audit({ actor: caller.name, action: `lesson.${action}`, agent, subject: id });
  });
}
