// What text search finds for a query, and how much of it fits. Recalls, replays and rollouts all search here.

import type { Lesson, ServedLesson } from "../../api/lessons.ts";
import type { Memory, Recalled } from "../../api/memory.ts";
import { learnedContext, lessonLine, memoryLine } from "../../model/learned-context.ts";
import { NO_COUNTS, weightOf } from "./counts.ts";
import { servedForm } from "./lesson.ts";
import { queryWordsOf, relevanceTo, subjectOf } from "./similarity.ts";
import type { Match } from "./store/search.ts";
import type { MemoryScope } from "./store/settings.ts";
import type { OwnStores } from "./stores.ts";

/** How many of the index's best matches are weighed. */
export const SHORTLIST = 24;
const MAX_LESSONS = 8;
const MAX_MEMORIES = 20;
const MAX_SKILL_NAMES = 20;

/** The lessons that may be told. */
export interface LessonSource {
  /** The best SHORTLIST matches. */
  search(words: string[]): Promise<Match<Lesson>[]>;
  skillNames(): Promise<string[]>;
}

export const servedLessons = ({ lessons }: OwnStores, agents: string[]): LessonSource => ({
  search: (words) => lessons.search({ agents, among: "served", words, limit: SHORTLIST }),
  skillNames: () => lessons.skillNames(agents, MAX_SKILL_NAMES + MAX_LESSONS),
});

export interface Question {
  agent: string;
  query: string;
  user_id?: string | null;
  max_tokens?: number | null;
}

export interface Found {
  words: string[];
  /** What text search would tell with no budget, best first. */
  ranked: Recalled;
  /** The lessons that share a word, however far from the query, best first. */
  matches: ServedLesson[];
  tokens: number;
}

const BYTES_PER_TOKEN = 4;
const lineBytes = (line: string): number => Buffer.byteLength(line) + 1;

/** What a block takes before it holds anything: its tags with an id, its preface and every title. */
const FRAME_BYTES = lineBytes(
  learnedContext({
    recall_id: "r".repeat(24),
    lessons: [{ name: null, situation: null, content: "" }],
    memories: [{ kind: "fact", content: "" }],
    other_skills: [""],
  }) ?? "",
);

/** Memories and lessons take turns, so that neither can use up the budget. What is too long is passed over. */
export function withinBudget(ranked: Recalled, tokens: number): Recalled {
  let room = tokens * BYTES_PER_TOKEN - FRAME_BYTES;
  const takes = (line: string): boolean => {
    const fits = lineBytes(line) <= room;
    if (fits) room -= lineBytes(line);
    return fits;
  };
  const { lessons, memories }: Omit<Recalled, "other_skills"> = { lessons: [], memories: [] };
  for (let place = 0; place < Math.max(ranked.lessons.length, ranked.memories.length); place++) {
    const [lesson, memory] = [ranked.lessons[place], ranked.memories[place]];
    if (memory && memories.length < MAX_MEMORIES && takes(memoryLine(memory))) memories.push(memory);
    if (lesson && lessons.length < MAX_LESSONS && takes(lessonLine(lesson))) lessons.push(servedForm(lesson));
  }
  const names = new Set([...ranked.lessons.flatMap(({ name }) => name ?? []), ...ranked.other_skills]);
  const others = [...names].filter((name) => !lessons.some((lesson) => lesson.name === name));
  return { lessons, memories, other_skills: others.slice(0, MAX_SKILL_NAMES).filter((name) => takes(`- ${name}`)) };
}

export async function search(
  stores: OwnStores,
  { settings, agents }: MemoryScope,
  { agent, query, user_id, max_tokens }: Question,
  source: LessonSource = servedLessons(stores, agents),
): Promise<Found> {
  const words = queryWordsOf(query);
  const relevanceOf = relevanceTo(words);

  async function rankedLessons(): Promise<{ lessons: ServedLesson[]; matches: ServedLesson[] }> {
    const all = await source.search(words);
    const matches = all.filter(({ item }) => relevanceOf(subjectOf(item)) >= settings.min_relevance);
    const counts = await stores.lessons.counts(matches.map(({ item }) => item.id));
    const own = new Map(counts.filter((row) => row.agent === agent).map((row) => [row.lesson_id, row]));
    const lessons = matches
      .map(({ item, score }) => ({ item, rank: score * weightOf(own.get(item.id) ?? NO_COUNTS) }))
      .sort((a, b) => b.rank - a.rank)
      .map(({ item }) => item);
    return { lessons, matches: all.map(({ item }) => item) };
  }

  /**
   * A user has few memories, so one shared word is enough. A preference, such as a language or a unit, bears on every
   * request without sharing any.
   */
  async function rankedMemories(user_id: string): Promise<Memory[]> {
    const [matches, preferences] = await Promise.all([
      stores.memories.search(agents, user_id, words, SHORTLIST),
      stores.memories.list({ agents, user_id, kind: "preference" }, { limit: MAX_MEMORIES }),
    ]);
    const all = [...matches, ...preferences.items];
    return [...new Map(all.map((memory) => [memory.id, memory])).values()];
  }

  const [{ lessons, matches }, memories, other_skills] = await Promise.all([
    rankedLessons(),
    user_id ? rankedMemories(user_id) : [],
    source.skillNames(),
  ]);
  const tokens = Math.min(settings.max_tokens, max_tokens ?? Infinity);
  return { words, ranked: { lessons, memories, other_skills }, matches, tokens };
}
