// Lessons as an operator sees and curates them.
import { z } from "zod";
import { Refusal } from "../../lib/errors.ts";
import { maskerFor } from "../../model/masks.ts";
import { prose } from "../releases/index.ts";
import { LEAST_HARMFUL_TO_RETIRE, shouldRetire, sumOf } from "./credit.ts";
import { type Learned, learn, reopen, requireLesson } from "./learn.ts";
import {
  type AgentCounts,
  type Counts,
  type EvidenceLink,
  type Lesson,
  MAX_LESSON_LENGTH,
  MAX_SITUATION_LENGTH,
  MAX_SKILL_LENGTH,
  MAX_SKILL_NAME_LENGTH,
} from "./lesson.ts";
import { skillNameOf } from "./recall.ts";
import type { LessonFilter, LessonReader, MemoryStores, Page, PageRequest } from "./stores.ts";

const SHOWN_EVIDENCE = 100;

export interface LessonView extends Lesson, Counts {
  evidence_count: number;
  /** It is served, and its turns are clearly more often harmful than helpful. */
  should_retire: boolean;
  by_agent: Omit<AgentCounts, "lesson_id">[];
}

export interface LessonDetail extends LessonView {
  /** The newest hundred. */
  evidence: EvidenceLink[];
}

async function viewsOf(lessons: LessonReader, items: Lesson[]): Promise<LessonView[]> {
  const ids = items.map(({ id }) => id);
  const [counts, evidence] = await Promise.all([lessons.counts(ids), lessons.evidenceCounts(ids)]);
  const byLesson = Map.groupBy(counts, ({ lesson_id }) => lesson_id);
  return items.map((lesson) => {
    const by_agent = (byLesson.get(lesson.id) ?? []).map(({ lesson_id, ...row }) => row);
    const total = sumOf(by_agent);
    const should_retire = lesson.status === "served" && shouldRetire(total);
    return { ...lesson, ...total, evidence_count: evidence.get(lesson.id) ?? 0, should_retire, by_agent };
  });
}

export async function listLessons(
  lessons: LessonReader,
  filter: LessonFilter,
  page: PageRequest,
): Promise<Page<LessonView>> {
  const { items, next_cursor } = await lessons.list(filter, page);
  return { items: await viewsOf(lessons, items), next_cursor };
}

export async function lessonsToRetire(lessons: LessonReader, agent: string): Promise<LessonView[]> {
  const doubted = await lessons.get(await lessons.harmfulIds(agent, LEAST_HARMFUL_TO_RETIRE));
  return (await viewsOf(lessons, doubted)).filter(({ should_retire }) => should_retire);
}

export async function viewLesson(stores: MemoryStores, id: string, agent: string | null = null): Promise<LessonDetail> {
  const lesson = await requireLesson(stores.lessons, id, agent);
  const [view] = await viewsOf(stores.lessons, [lesson]);
  const links = (await stores.lessons.evidence([id])).get(id) ?? [];
  // A correction can come before its turn's spans do.
  const withTurn = async (link: EvidenceLink): Promise<EvidenceLink> => ({
    ...link,
    trajectory_id: link.trajectory_id ?? (await stores.feedback.get(link.id))?.trajectory_id ?? null,
  });
  return { ...(view as LessonView), evidence: await Promise.all(links.slice(-SHOWN_EVIDENCE).reverse().map(withTurn)) };
}

export const LessonInput = z
  .strictObject({
    content: prose(MAX_SKILL_LENGTH).trim(),
    situation: prose(MAX_SITUATION_LENGTH).trim().nullish().describe("When it applies, in the words of a request"),
    name: prose(MAX_SKILL_NAME_LENGTH)
      .transform(skillNameOf)
      .refine(Boolean, "must hold a letter or a digit")
      .nullish()
      .describe("Makes it a skill"),
    replaces: prose(100).nullish().describe("The lesson that this rewords"),
  })
  .refine(({ name, content }) => name || content.length <= MAX_LESSON_LENGTH, {
    path: ["content"],
    message: `a lesson has at most ${MAX_LESSON_LENGTH} characters; give it a name to make it a skill`,
  });

export async function addLesson(
  stores: MemoryStores,
  agent: string,
  { content, situation = null, name = null, replaces }: z.output<typeof LessonInput>,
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
export async function curate(
  { lessons: store }: MemoryStores,
  action: "dismiss" | "restore" | "remove",
  id: string,
  caller: { name: string; agent: string | null },
): Promise<void> {
  const { agent } = await requireLesson(store, id, caller.agent);
  await store.change(agent, async (lessons) => {
    const lesson = await requireLesson(lessons, id);
    if (lesson.status === "served")
      throw new Refusal("conflict", "this lesson is being served; first approve a release that retires it");
    if (action === "dismiss") await lessons.setStatus(id, "dismissed");
    if (action === "restore") await reopen(lessons, lesson);
    if (action === "remove") await lessons.remove([id]);
    await lessons.audit({ actor: caller.name, action: `lesson.${action}`, agent, subject: id });
  });
}
