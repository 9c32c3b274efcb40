// The lessons of a release that need not be active: for replays, and for rollouts, which get them in the prompt.

import type { Lesson } from "../../api/lessons.ts";
import type { Recalled } from "../../api/memory.ts";
import type { StoredTask } from "../../api/tasks.ts";
import { messageOf } from "../../lib/text.ts";
import { learnedContext } from "../../model/learned-context.ts";
import type { Dispatch } from "../loop/index.ts";
import { idsOf } from "./lesson.ts";
import { optionsOf, toldOf } from "./ranker/options.ts";
import { rankBy } from "./ranker/rank.ts";
import { MAX_SET_SIZE } from "./release-lessons.ts";
import { type LessonSource, type Question, SHORTLIST, search, servedLessons } from "./select.ts";
import type { OwnStores } from "./stores.ts";

type Recaller = (question: Omit<Question, "agent">) => Promise<Recalled>;

/** Recalls as the agent would if these were its lessons and ranker. It leaves nothing to chance, and no record. */
export async function recallerFor(stores: OwnStores, agent: string, digest: string | null): Promise<Recaller> {
  const scope = await stores.memorySettings.scope(agent);
  const members = await stores.lessons.get(await stores.lessons.idsIn(digest));
  const ids = new Set(idsOf(members));
  const others = scope.agents.slice(1);
  const mayBeTold = (lesson: Lesson): boolean =>
    lesson.agent === agent ? ids.has(lesson.id) : lesson.status === "served";
  const source: LessonSource = {
    async search(words) {
      // The index does not know the set, so the search widens until it has a shortlist's worth of it.
      for (let limit = 4 * SHORTLIST; ; limit *= 8) {
        const matches = await stores.lessons.search({ agents: scope.agents, among: "all", words, limit });
        const found = matches.filter(({ item }) => mayBeTold(item));
        if (found.length >= SHORTLIST || matches.length < limit || limit > MAX_SET_SIZE)
          return found.slice(0, SHORTLIST);
      }
    },
    async skillNames() {
      const shared = others.length > 0 ? await servedLessons(stores, others).skillNames() : [];
      return [...members.flatMap(({ name }) => name ?? []), ...shared].sort();
    },
  };
  const ranker = await stores.rankers.of(digest);
  const rank = ranker && rankBy(ranker);
  return async (question) => {
    const found = await search(stores, scope, { ...question, agent }, source);
    return toldOf(found, rank?.(optionsOf(found)));
  };
}

/** Adds to each cell's prompt the lessons that its arm would recall for its task. */
export function withLessons(stores: OwnStores, agent: string, dispatch: Dispatch): Dispatch {
  const recallers = new Map<string | null, Promise<Recaller>>();
  async function blockFor(digest: string | null, query: string): Promise<string | undefined> {
    const recaller = recallers.get(digest) ?? recallerFor(stores, agent, digest);
    recallers.set(digest, recaller);
    // A rollout has no user, and no tool with which to view other skills.
    return learnedContext({ ...(await (await recaller)({ query })), other_skills: [] });
  }
  return async (cell) => {
    const { prompt, model, lessons_digest = null } = cell.arm;
    let block: string | undefined;
    try {
      block = await blockFor(lessons_digest, cell.task.input);
    } catch (error) {
      // Throwing would score the agent 0 for the store's fault.
      recallers.delete(lessons_digest);
      return { excluded: `its lessons could not be read: ${messageOf(error)}` };
    }
    const text = [prompt?.text, block].filter(Boolean).join("\n\n");
    return dispatch({ ...cell, arm: { prompt: block ? { text, mode: prompt?.mode ?? "append" } : prompt, model } });
  };
}

/** Tasks mined from a turn or conversation that taught the lessons or the ranker would be tests with the answer given. */
export async function withoutSourcesOf(stores: OwnStores, digest: string, tasks: StoredTask[]): Promise<StoredTask[]> {
  const evidence = await stores.lessons.evidence(await stores.lessons.idsIn(digest));
  const sources = new Set<string | null>(
    evidence.flatMap((link) => (link.is_source ? [link.trajectory_id, link.conversation_id] : [])),
  );
  sources.delete(null);
  const ranker = await stores.rankers.of(digest);
  if (ranker) {
    const mined = tasks.flatMap(({ origin }) => (origin.type === "mined" ? origin : []));
    const turnIds = mined.map(({ trajectory_id }) => trajectory_id);
    const conversationIds = mined.flatMap(({ conversation_id }) => conversation_id ?? []);
    for (const id of await stores.choices.sourcesOf(ranker, turnIds, conversationIds)) sources.add(id);
  }
  return tasks.filter(
    ({ origin }) =>
      origin.type !== "mined" || !(sources.has(origin.trajectory_id) || sources.has(origin.conversation_id)),
  );
}
