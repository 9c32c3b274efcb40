import type { LabelInput, Labelled } from "../../api/review.ts";
import { Refusal } from "../../lib/errors.ts";
import { feedbackFrom } from "../feedback/index.ts";
import { taskFromTurn } from "../tasks/index.ts";
import type { Seat } from "./leases.ts";
import type { ReviewNeeds } from "./stores.ts";

export async function labelTurn(stores: ReviewNeeds, seat: Seat, turnId: string, input: LabelInput): Promise<Labelled> {
  const { verdict, comment, correction, task } = input;
  const agent = await stores.reviewLabels.agentOf(seat.queueId, turnId);
  if (agent === undefined) throw new Refusal("not_found", "this queue has no such turn");
  const given = { agent, trajectory_id: turnId, name: "review", score: verdict === "good", comment, correction };
  const feedback = await feedbackFrom(stores, { ...given, source: "user" }, seat.reviewer);
  await stores.reviewLabels.put(seat, turnId, verdict, feedback);

  const label = await stores.reviewLabels.get(turnId);
  if (!label) throw new Refusal("conflict", "this label was withdrawn just now");
  // A task that the turn has already must follow the label, or a bad turn would stay a guard.
  if (!task && label.task_id === null) return { ...label, task_note: null };
  try {
    return { ...label, task_id: (await taskFromTurn(stores, agent, turnId, { revises: true })).id, task_note: null };
  } catch (error) {
    if (error instanceof Refusal) return { ...label, task_note: error.message };
    throw error;
  }
}
