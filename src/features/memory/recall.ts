import type { AnswerOf, Name } from "../../api/client.ts";
import type { Parsed, Routes } from "../../api/contract.ts";
import type { ServedLesson } from "../../api/lessons.ts";
import type { Recalled } from "../../api/memory.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { skillNameOf } from "../../model/memory.ts";
import { drawFor } from "./holdout.ts";
import { idsOf, originOf, servedForm } from "./lesson.ts";
import { choose } from "./ranker/explore.ts";
import { search } from "./select.ts";
import type { NewRecall } from "./store/recalls.ts";
import type { MemoryStores } from "./stores.ts";

/** A body whose agent is known, from itself or from the key. */
export type AgentRequest<Of extends Name> = Parsed<Routes[Of], "body"> & { agent: string };

/** An answer, and the record of it that the caller is to store. */
export interface Served<T> {
  answer: T;
  record: NewRecall;
}

/** A user's own memories are the same on both sides, so the sides differ in their lessons alone. */
const WITHHELD: Omit<Recalled, "memories"> = { lessons: [], other_skills: [] };

export async function recall(
  stores: MemoryStores,
  request: AgentRequest<"POST /v1/recall">,
): Promise<Served<AnswerOf<"POST /v1/recall">>> {
  const made = { id: newId("rcl"), agent: request.agent, at: new Date().toISOString(), ...originOf(request) };
  const scope = await stores.memorySettings.scope(request.agent);
  // The holdout is searched for too: only its turns that would have been told a lesson can be compared.
  const [draw, found, rank] = await Promise.all([
    drawFor(stores.recalls, made, scope.settings.holdout_rate),
    search(stores, scope, request),
    stores.rankers.served(request.agent),
  ]);
  const { recalled, choices } = choose(found, rank, { ...made, ...draw }, scope.settings);
  return {
    answer: { recall_id: made.id, holdout: draw.holdout, ...recalled, ...(draw.holdout && WITHHELD) },
    record: {
      ...made,
      ...draw,
      type: "recall",
      lesson_ids: idsOf(recalled.lessons),
      memory_ids: idsOf(recalled.memories),
      choices,
    },
  };
}

/** In a namespace, the agent's own skill comes before another's of the same name. */
export async function viewSkill(
  stores: MemoryStores,
  request: AgentRequest<"POST /v1/skills/view">,
): Promise<Served<ServedLesson>> {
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
    record: { ...made, ...draw, type: "skill_view", lesson_ids: [skill.id], memory_ids: [], choices: [] },
  };
}
