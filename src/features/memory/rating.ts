import type { AnswerOf } from "../../api/client.ts";
import { FeedbackInput } from "../../api/feedback.ts";
import { maskerFor } from "../../model/masks.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { giveFeedback } from "../feedback/index.ts";
import { learnCorrection } from "./learn.ts";
import { originOf } from "./lesson.ts";
import type { AgentRequest } from "./recall.ts";
import type { MemoryStores } from "./stores.ts";

type Rating = AgentRequest<"POST /v1/ratings">;

const RECENT = { limit: 50 };
/** No turn takes this long to reach its first recall. */
const TURN_START_MS = 10_000;

/** The last turn may still be on its way from the recorder, in which case only its recall knows of it. */
async function ratedTurn(stores: MemoryStores, request: Rating): Promise<Partial<FeedbackInput>> {
  const { agent, conversation_id, run_id } = request;
  if (!run_id) return { conversation_id };
  const [recalls, turns] = await Promise.all([
    stores.recalls.list({ agent, conversation_id }, RECENT),
    stores.turns.list({ agent, conversation_id, rollouts: false }, RECENT),
  ]);
  const sightings = [
    ...recalls.items.flatMap(({ run_id, at }) => (run_id ? { run_id, at, target: { run_id } } : [])),
    ...turns.items
      .filter(({ kind }) => kind !== "heartbeat" && kind !== "subagent")
      .map(({ run_id, started_at, id }) => ({ run_id, at: started_at, target: { trajectory_id: id } })),
  ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  const ownStart = Date.parse(sightings.findLast((seen) => seen.run_id === run_id)?.at ?? new Date().toISOString());
  const last = sightings.find((seen) => seen.run_id !== run_id && Date.parse(seen.at) <= ownStart);
  // Dated before the rating's own turn, it cannot land on that one when the spans come.
  return last?.target ?? { conversation_id, given_at: new Date(ownStart - TURN_START_MS).toISOString() };
}

export async function rate(
  stores: MemoryStores,
  request: Rating,
  actor: string,
): Promise<AnswerOf<"POST /v1/ratings">> {
  const { agent, user_id, conversation_id, score, comment, correction } = request;
  const target = await ratedTurn(stores, request);
  const { feedback } = await giveFeedback(
    stores,
    { ...FeedbackInput.parse({ agent, ...target, score, comment, correction }), user_id },
    actor,
  );
  if (feedback.correction === null) return { feedback_id: feedback.id, lesson_id: null };

  const { id, trajectory_id, given_at } = feedback;
  const turn = trajectory_id ? (await findTurn(stores, trajectory_id, agent))?.trajectory : undefined;
  const origin = originOf({
    ...turn,
    conversation_id,
    user_id: user_id ?? turn?.user_id,
    run_id: target.run_id ?? turn?.run_id,
  });
  const masked = await maskerFor(stores, agent);
  const lesson = await learnCorrection(stores, {
    agent,
    correction: feedback.correction,
    ...masked({ question: turn?.input ?? request.question ?? null }),
    evidence: { id, type: "correction", trajectory_id, at: given_at, ...origin },
    given_by: actor,
  });
  return { feedback_id: id, lesson_id: lesson?.id ?? null };
}
