// Labelling in a terminal, a turn at a time.
import { ApiError, type Client } from "../../../api/client.ts";
import type { Assignment, ClaimInput, LabelInput } from "../../../api/review.ts";
import { ask } from "../../../lib/terminal/ask.ts";
import { oneLine } from "../../../lib/terminal/output.ts";
import { actionOfKey, REVIEW_KEYS, type ReviewAction } from "../../../model/review.ts";
import { describeAssignment, describeLabel } from "./review-text.ts";

const MENU = `${Object.entries(REVIEW_KEYS)
  .map(([action, key]) => `${key} ${action}`)
  .join(" · ")} · q quit > `;

type Draft = Partial<LabelInput>;

const askLine = async (question: string): Promise<string> => (await ask(question, "a label to `review label`")).trim();

async function edited(action: ReviewAction, draft: Draft): Promise<Draft | undefined> {
  if (action === "good") return { ...draft, verdict: "good", correction: null };
  if (action === "bad") return { ...draft, verdict: "bad" };
  if (action === "comment") return { ...draft, comment: await askLine("Comment: ") };
  if (action === "task") return { ...draft, task: !draft.task };
  const correction = await askLine("It should have said: ");
  return correction ? { ...draft, verdict: "bad", correction } : undefined;
}

/** Asks until the reviewer leaves this turn. Gives what to claim next, or undefined to stop. */
async function review(api: Client, { queue, turn, label, previous_id }: Assignment): Promise<ClaimInput | undefined> {
  let draft: Draft = { verdict: label?.verdict, comment: label?.comment, correction: label?.correction };
  for (;;) {
    const key = await askLine(turn ? `\n${MENU}` : `\n${REVIEW_KEYS.back} back · r the skipped again · q quit > `);
    const action = actionOfKey(key);
    if (key === "q") return undefined;
    if (key === "r" && !turn) return { skipped: true };
    if (action === "back" && previous_id) return { turn_id: previous_id };
    if (action === "back") console.log("There is no turn to go back to.");
    if (!action || action === "back" || !turn) continue;
    const params = { id: queue.id, turn_id: turn.id };
    if (action === "skip")
      return api.call("POST /v1/review-queues/:id/turns/:turn_id/skip", { params }).then(() => ({}));
    const changed = await edited(action, draft);
    if (!changed) continue;
    draft = changed;
    const { verdict } = draft;
    if (verdict) {
      const body = { ...draft, verdict };
      console.log(describeLabel(await api.call("PUT /v1/review-queues/:id/turns/:turn_id/label", { params, body })));
      return {};
    }
    console.log(action === "task" && !draft.task ? "No task will be made." : "That goes with your label.");
  }
}

export async function work(api: Client, id: string): Promise<void> {
  const claim = (body: ClaimInput): Promise<Assignment> =>
    api.call("POST /v1/review-queues/:id/claim", { params: { id }, body });
  let assignment = await claim({});
  for (;;) {
    console.log(`\n${describeAssignment(assignment)}`);
    try {
      const wanted = await review(api, assignment);
      if (!wanted) return;
      assignment = await claim(wanted);
    } catch (error) {
      // Ctrl-C and Ctrl-D.
      if (error instanceof Error && error.name === "AbortError") return;
      if (!(error instanceof ApiError && [400, 404, 409].includes(error.status))) throw error;
      console.error(`Not done: ${oneLine(error.message)}`);
      assignment = await claim({});
    }
  }
}
