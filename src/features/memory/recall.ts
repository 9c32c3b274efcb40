import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { wordsOf } from "../../lib/words.ts";
import type { RecallAnswer, Recalled, RecallRequest, ServedLesson, SkillRequest } from "../../model/memory.ts";
import { drawFor } from "./holdout.ts";
import { originOf, servedForm } from "./lesson.ts";
import { select } from "./select.ts";
import type { MemoryStores, Recall } from "./stores.ts";

export type ForAgent<Request> = Omit<Request, "agent"> & { agent: string };

/** An answer, and the record of it that the caller is to store. */
export interface Served<T> {
  answer: T;
  record: Recall;
}

/** A user's own memories are the same on both sides, so the sides differ in their lessons alone. */
const WITHHELD: Omit<Recalled, "memories"> = { lessons: [], other_skills: [] };
const idsOf = (items: { id: string }[]): string[] => items.map(({ id }) => id);

export async function recall(
  stores: MemoryStores,
  request: ForAgent<RecallRequest>,
  now: Date = new Date(),
): Promise<Served<RecallAnswer>> {
  const made = { id: newId("rcl"), agent: request.agent, at: now.toISOString(), ...originOf(request) };
  const scope = await stores.memorySettings.scope(request.agent);
  // The holdout is searched for too: only its turns that would have been told a lesson can be compared.
  const [draw, recalled] = await Promise.all([
    drawFor(stores.recalls, made, scope.settings.holdout_rate),
    select(stores, scope, request),
  ]);
  return {
    answer: { recall_id: made.id, holdout: draw.holdout, ...recalled, ...(draw.holdout && WITHHELD) },
    record: {
      ...made,
      ...draw,
      type: "recall",
      lesson_ids: idsOf(recalled.lessons),
      memory_ids: idsOf(recalled.memories),
    },
  };
}

/** A skill's name as it is stored, however a person or a model spells it. */
export const skillNameOf = (typed: string): string => wordsOf(typed.normalize().toLowerCase()).join("-");

/** In a namespace, the agent's own skill comes before another's of the same name. */
export async function viewSkill(stores: MemoryStores, request: ForAgent<SkillRequest>): Promise<Served<ServedLesson>> {
  const made = { id: newId("rcl"), agent: request.agent, at: new Date().toISOString(), ...originOf(request) };
  const { settings, agents } = await stores.memorySettings.scope(request.agent);
  const name = skillNameOf(request.name);
  const [draw, ...found] = await Promise.all([
    drawFor(stores.recalls, made, settings.holdout_rate),
    ...agents.map((agent) => stores.lessons.list({ agent, status: "served", name }, { limit: 1 })),
  ]);
  const [skill] = found.flatMap(({ items }) => items);
  if (!skill || draw.holdout) throw new Refusal("not_found", "no skill of that name is being served");
  return {
    answer: servedForm(skill),
    record: { ...made, ...draw, type: "skill_view", lesson_ids: [skill.id], memory_ids: [] },
  };
}
