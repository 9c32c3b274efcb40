// A reviewer's way through a queue: the turn in hand, and what has been typed about it.
import { useEffect, useEffectEvent, useState } from "react";
import type { Assignment, ClaimInput } from "../../api/review.ts";
import type { ReviewAction, ReviewVerdict } from "../../model/review.ts";
import { api } from "../api/client.ts";
import { useSubmit } from "../api/submit.ts";

export interface Draft {
  comment: string;
  correction: string;
  task: boolean;
  /** The field that is open. */
  editing?: "comment" | "correction";
}

export interface Review {
  assignment: Assignment | undefined;
  draft: Draft;
  /** What came of the last step. */
  said: string;
  isPending: boolean;
  error: Error | null;
  change(changes: Partial<Draft>): void;
  can(action: ReviewAction): boolean;
  act(action: ReviewAction): void;
  /** Ends the editing of a field. */
  keep(): void;
  claim(wanted: ClaimInput): void;
}

const draftOf = (label?: Assignment["label"]): Draft => ({
  comment: label?.comment ?? "",
  correction: label?.correction ?? "",
  task: Boolean(label?.task_id),
});

export function useReview(id: string): Review {
  const [assignment, setAssignment] = useState<Assignment>();
  const [[draft, setDraft], [said, setSaid]] = [useState(draftOf), useState("")];
  const { submit, noteChange, isPending, error } = useSubmit((step: () => Promise<void>) => step());
  const { turn, label, previous_id } = assignment ?? {};
  const params = { id, turn_id: turn?.id ?? "" };
  const change = (changes: Partial<Draft>): void => setDraft((now) => ({ ...now, ...changes }));

  async function take(body: ClaimInput, saying: string): Promise<void> {
    const taken = await api.call("POST /v1/review-queues/:id/claim", { params: { id }, body });
    setAssignment(taken);
    setDraft(draftOf(taken.label));
    setSaid(saying);
  }

  /** Only a label waits after the last step, so that a double press does not label a turn unseen. */
  function atOnce(step: () => Promise<void>): void {
    noteChange();
    submit(step);
  }

  async function save(verdict: ReviewVerdict, task = draft.task): Promise<void> {
    const body = { verdict, task, comment: draft.comment, correction: verdict === "bad" ? draft.correction : null };
    const saved = await api.call("PUT /v1/review-queues/:id/turns/:turn_id/label", { params, body });
    const ofTask = saved.task_note ? ` It makes no task: ${saved.task_note}.` : task ? " It is a task." : "";
    await take({}, `The last turn is labelled ${verdict}${saved.correction ? ", with a correction" : ""}.${ofTask}`);
  }

  async function skip(): Promise<void> {
    // A turn that was erased meanwhile cannot be skipped, and must not hold the reviewer up.
    await api.call("POST /v1/review-queues/:id/turns/:turn_id/skip", { params }).catch((refusal) => {
      if (refusal.status !== 404) throw refusal;
    });
    await take({}, label ? "The last turn keeps its label." : "The last turn is skipped.");
  }

  const actions: Record<ReviewAction, () => void> = {
    good: () => submit(() => save("good")),
    bad: () => submit(() => save("bad")),
    correct: () => change({ editing: "correction" }),
    comment: () => change({ editing: "comment" }),
    task: () => (label ? atOnce(() => save(label.verdict, true)) : change({ task: !draft.task })),
    skip: () => atOnce(skip),
    back: () => atOnce(() => take({ turn_id: previous_id ?? undefined }, "")),
  };
  const can = (action: ReviewAction): boolean => !isPending && Boolean(action === "back" ? previous_id : turn);

  function keep(): void {
    const verdict = draft.editing === "correction" && draft.correction.trim() ? "bad" : label?.verdict;
    if (verdict) atOnce(() => save(verdict));
    else change({ editing: undefined });
  }

  const claim = (wanted: ClaimInput): void => atOnce(() => take(wanted, ""));
  const begin = useEffectEvent(() => claim({}));
  useEffect(() => begin(), []);
  const act = (action: ReviewAction): void => void (can(action) && actions[action]());
  return { assignment, draft, said, isPending, error, change, can, act, keep, claim };
}
