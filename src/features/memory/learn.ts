// Adds lessons, none of which is served until a person approves a release that holds it.
import type { Lesson } from "../../api/lessons.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { storable, truncate } from "../../lib/text.ts";
import { withoutLearnedContext } from "../../model/learned-context.ts";
import { MAX_LESSON_LENGTH, MAX_SITUATION_LENGTH } from "../../model/memory.ts";
import { maskSecrets } from "../../model/secrets.ts";
import type { Evidence, LessonText } from "./lesson.ts";
import { covers, keywordsOf, queryWordsOf, subjectOf } from "./similarity.ts";
import type { LessonReader } from "./store/lesson-reader.ts";
import type { LessonWriter } from "./store/lesson-writer.ts";
import type { MemoryStores } from "./stores.ts";

/** Users' corrections need no approval to be proposed, so without a bound they could fill the store. */
const MAX_WAITING = 1000;
const COMPARED = 50;

export interface Offer extends LessonText, Pick<Lesson, "agent" | "source" | "created_by"> {
  evidence?: Evidence;
  /** The id of a lesson that this rewords. */
  replaces?: string;
}

export interface Learned {
  lesson: Lesson;
  /** False when it was merged into one that says the same. */
  isNew: boolean;
}

/** Text from a turn or a model, made fit to be shown to every user of the agent. */
export const shareable = (text: string, limit: number): string =>
  truncate(storable(maskSecrets(withoutLearnedContext(text))).trim(), limit);

export async function requireLesson(lessons: LessonReader, id: string, agent: string | null = null): Promise<Lesson> {
  const [lesson] = await lessons.get([id]);
  if (!lesson || (agent ?? lesson.agent) !== lesson.agent) throw new Refusal("not_found", `there is no lesson ${id}`);
  return lesson;
}

/** A person chooses a situation's words so that the lesson is found by them, and a merge would drop them. */
const keepsSituation = (known: Lesson, { source, situation }: Offer): boolean =>
  source !== "manual" || situation === null || known.situation?.toLowerCase() === situation.toLowerCase();

async function duplicateOf(lessons: LessonWriter, offer: Offer): Promise<Lesson | undefined> {
  const { agent, replaces } = offer;
  const isSearchable = keywordsOf(subjectOf(offer)).length > 0;
  const words = queryWordsOf(subjectOf(offer));
  const near = isSearchable
    ? (await lessons.search({ agents: [agent], among: "all", words, limit: COMPARED })).map(({ item }) => item)
    : (await lessons.list({ agent }, { limit: COMPARED })).items;
  // A rewording may differ from its original by one word, and is meant to.
  const same = near.filter((known) => known.id !== replaces && covers(known, offer) && keepsSituation(known, offer));
  return same.find(({ status }) => status === "served") ?? same.find(({ status }) => status === "proposed") ?? same[0];
}

/** Adds evidence to a lesson or its successor. One that was retired is proposed again; a dismissal stands. */
export async function support(lessons: LessonWriter, known: Lesson, evidence?: Evidence): Promise<Lesson> {
  const [successor] = known.replaced_by && known.status !== "served" ? await lessons.get([known.replaced_by]) : [];
  const lesson = successor && successor.status !== "dismissed" ? successor : known;
  if (evidence) await lessons.link(lesson.id, [{ ...evidence, is_source: false }]);
  return lesson.status === "retired" || lesson.status === "replaced" ? reopen(lessons, lesson) : lesson;
}

export async function reopen(lessons: LessonWriter, lesson: Lesson): Promise<Lesson> {
  await lessons.setStatus(lesson.id, "proposed");
  return { ...lesson, status: "proposed", replaced_by: null };
}

/** The successor takes over the evidence. A person who rewords a lesson has seen to what it quotes. */
async function supersede(lessons: LessonWriter, id: string, { lesson, isNew }: Learned): Promise<void> {
  const links = await lessons.evidence([id]);
  const mayQuote = isNew && lesson.source !== "manual";
  await lessons.link(
    lesson.id,
    links.map((link) => ({ ...link, is_source: link.is_source && mayQuote })),
  );
  await lessons.replace(id, lesson.id);
}

async function addOffer(lessons: LessonWriter, offer: Offer): Promise<Learned | undefined> {
  const { evidence, replaces, ...text } = offer;
  const isManual = offer.source === "manual";
  const same = await duplicateOf(lessons, offer);
  if (same && isManual && same.status !== "served") return { lesson: await reopen(lessons, same), isNew: false };
  if (same) return { lesson: await support(lessons, same, evidence), isNew: false };
  if (!isManual && (await lessons.totals(offer.agent)).proposed >= MAX_WAITING) return undefined;

  const created_at = new Date().toISOString();
  const lesson: Lesson = { id: newId("les"), ...text, status: "proposed", replaced_by: null, created_at };
  await lessons.add([lesson]);
  if (evidence) await lessons.link(lesson.id, [{ ...evidence, is_source: true }]);
  return { lesson, isNew: true };
}

/** Proposes a lesson, or merges it into one that says the same. Undefined when too many already wait. */
export async function learn(lessons: LessonWriter, offer: Offer): Promise<Learned | undefined> {
  if (offer.replaces) await requireLesson(lessons, offer.replaces, offer.agent);
  const learned = await addOffer(lessons, offer);
  if (learned && offer.replaces && offer.replaces !== learned.lesson.id)
    await supersede(lessons, offer.replaces, learned);
  return learned;
}

export interface Correction {
  agent: string;
  correction: string;
  question: string | null;
  evidence: Evidence;
  given_by: string;
}

/** A correction is proposed in the user's own words, which needs no model. */
export async function learnCorrection(stores: MemoryStores, given: Correction): Promise<Lesson | undefined> {
  const { agent, correction, question, evidence, given_by } = given;
  const content = shareable(correction, MAX_LESSON_LENGTH);
  if (content === "") return undefined;
  const situation = shareable(question ?? "", MAX_SITUATION_LENGTH).replace(/\s+/g, " ") || null;
  const text: LessonText = { kind: "lesson", name: null, situation, content };
  const offer: Offer = { agent, ...text, source: "correction", created_by: given_by, evidence };
  return (await stores.lessons.change(agent, (lessons) => learn(lessons, offer)))?.lesson;
}
