import { isDeepStrictEqual } from "node:util";
import { type Feedback, type FeedbackInput, type StoredFeedback, TARGETS } from "../../api/feedback.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { areAlike, EVERY_AGENT, policyOf, strictest, type Treatment } from "../../model/content-policy.ts";
import { hashOf } from "../../model/hash.ts";
import { maskFeedback } from "../../model/masks.ts";
import { endedTurns } from "../../pipeline/indexing/ended-turns.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { FeedbackStores } from "./store.ts";

/** Far more than clocks differ by. Feedback from the future would overrule all that is given until then. */
const MAX_CLOCK_LEAD_MS = 3_600_000;

function targetOf(input: FeedbackInput): StoredFeedback["target"] {
  const [target, another] = TARGETS.flatMap((type) => (input[type] ? { type, id: input[type] } : []));
  if (!target || another) throw new Refusal("invalid", `name the turn by exactly one of ${TARGETS.join(", ")}`);
  if (target.type === "conversation_id" && !input.agent) {
    throw new Refusal("invalid", "name the agent too: different agents use the same conversation ids");
  }
  return target;
}

function contentOf(input: FeedbackInput): Omit<StoredFeedback, "id" | "given_at" | "given_by"> {
  const { agent = null, source, score = null, comment = null, correction = null, name = null } = input;
  const target = targetOf(input);
  if (source === "verification" && score === null) throw new Refusal("invalid", "a verification needs a score");
  if ((score ?? comment ?? correction ?? (source === "outcome" ? name : null)) === null) {
    throw new Refusal("invalid", "give a score, a comment or a correction, or an outcome's name");
  }
  return {
    agent,
    target,
    source,
    score: score === null ? null : Number(score),
    comment,
    correction,
    name,
    dimensions: null,
  };
}

/** Feedback that names no agent comes under the policy of its turn's, or until that arrives under every mask. */
async function treatmentOf(
  stores: TrajectoryStores,
  { agent, target }: Pick<StoredFeedback, "agent" | "target">,
): Promise<Treatment> {
  const policies = await stores.policies.list();
  if (agent !== null) return policyOf(policies, agent);
  const filter = target.type === "run_id" ? { run_id: target.id } : { trace_id: target.id.slice(0, 32) };
  const common = policyOf(policies, EVERY_AGENT);
  const turns = areAlike([common, ...policies]) ? [] : await endedTurns(stores, filter);
  const agents = turns.map((turn) => policyOf(policies, turn.agent));
  return agents.length > 0 ? strictest(agents) : { ...strictest([common, ...policies]), content: common.content };
}

type Given = FeedbackInput & Pick<StoredFeedback, "user_id">;

/** The feedback as it is to be stored: checked, and masked by its agent's policy. */
export async function feedbackFrom(stores: TrajectoryStores, input: Given, actor: string): Promise<StoredFeedback> {
  const given = contentOf(input);
  const content = maskFeedback(given, await treatmentOf(stores, given));
  const givenAt = input.given_at ? new Date(input.given_at) : new Date();
  if (givenAt.getTime() > Date.now() + MAX_CLOCK_LEAD_MS) {
    throw new Refusal("invalid", "given_at is more than an hour in the future; check its zone and the clock");
  }
  const id = input.idempotency_id ? `fb_${hashOf(["given", content.agent, input.idempotency_id])}` : newId("fb");
  return { id, ...content, user_id: input.user_id, given_at: givenAt.toISOString(), given_by: actor };
}

/** Keeps feedback, whether or not its turn has arrived. `isNew` is false when an idempotency id repeats. */
export async function giveFeedback(
  stores: FeedbackStores & TrajectoryStores,
  input: Given,
  actor: string,
): Promise<{ feedback: Feedback; isNew: boolean }> {
  const stored = await feedbackFrom(stores, input, actor);
  const { id, user_id, given_at, given_by, ...content } = stored;
  const isNew = await stores.feedback.add(stored);
  const feedback = await stores.feedback.get(id);
  if (!feedback || !(isNew || isDeepStrictEqual(feedback, { ...feedback, ...content }))) {
    throw new Refusal("conflict", "this idempotency_id was used for other feedback");
  }
  return { feedback, isNew };
}
