import { z } from "zod";
import { Label } from "../model/fields.ts";
import { DEFAULT_QUEUE_TURNS, LEASE_MINUTES, MAX_QUEUE_TURNS, VERDICTS } from "../model/review.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { ChatTurn } from "./conversations.ts";
import { FeedbackInput } from "./feedback.ts";
import { AgentParams, IdParams, query } from "./parameters.ts";
import { FilterQuery } from "./turn-filter.ts";

export const ReviewQueue = z
  .object({
    id: z.string(),
    name: z.string(),
    agent: z.string().nullable().describe("Null where its turns are those of several agents"),
    turns: z.int(),
    good: z.int(),
    bad: z.int(),
    held: z.int().describe("Turns without a label that a reviewer has now"),
    created_by: z.string(),
    created_at: z.string(),
  })
  .meta({ id: "ReviewQueue" });
export type ReviewQueue = z.infer<typeof ReviewQueue>;

const QueueInput = z.strictObject({
  name: z.string().trim().min(1).max(100).optional().describe("By default it is made of the filters"),
  size: z.int().min(1).max(MAX_QUEUE_TURNS).default(DEFAULT_QUEUE_TURNS).describe("The most turns to take"),
});
export type QueueInput = z.output<typeof QueueInput>;

const ReviewLabel = z
  .object({
    verdict: z.enum(VERDICTS),
    comment: z.string().nullable(),
    correction: z.string().nullable(),
    feedback_id: z.string().describe("The feedback that it is. Withdrawing that puts the turn back in its queues"),
    task_id: z.string().nullable().describe("The task that was made of the turn"),
  })
  .meta({ id: "ReviewLabel" });
export type ReviewLabel = z.infer<typeof ReviewLabel>;

const LabelInput = z
  .strictObject({
    verdict: z.enum(VERDICTS),
    comment: FeedbackInput.shape.comment,
    correction: FeedbackInput.shape.correction,
    task: z.boolean().default(false).describe("Also make a task of the turn"),
  })
  .refine(({ verdict, correction }) => verdict === "bad" || !correction, {
    path: ["correction"],
    message: "goes only with the verdict bad",
  });
export type LabelInput = z.output<typeof LabelInput>;

const Labelled = ReviewLabel.extend({
  task_note: z.string().nullable().describe("Why no task could be made. The label is kept all the same"),
});
export type Labelled = z.infer<typeof Labelled>;

const ClaimInput = z.strictObject({
  turn_id: Label.optional().describe("This turn and not the next, such as a `previous_id`"),
  skipped: z.boolean().optional().describe("Offer again the turns that the caller has skipped"),
});
export type ClaimInput = z.output<typeof ClaimInput>;

const Assignment = z
  .object({
    queue: ReviewQueue,
    turn: ChatTurn.nullable().describe("Without its reward, feedback and findings. Null when none is left for you"),
    system_prompt: z.string().nullable(),
    earlier: z.array(ChatTurn).describe("Up to 10 turns before it in its conversation, oldest first"),
    has_more_earlier: z.boolean(),
    label: ReviewLabel.nullable().describe("The caller's own"),
    previous_id: z.string().nullable().describe("The turn that the caller labelled or skipped before this one"),
    skipped: z.int().describe("Turns that the caller skipped and nobody has labelled"),
  })
  .meta({ id: "ReviewAssignment" });
export type Assignment = z.infer<typeof Assignment>;

const Counts = z
  .object({ both_good: z.int(), both_bad: z.int(), only_person_good: z.int(), only_judge_good: z.int() })
  .describe("A judge's score of 0.5 or more counts as good");
export type Counts = z.infer<typeof Counts>;

const JudgeAgreement = z.object({
  judge: z.string().describe("The model's name"),
  turns: z.int().describe("Those with both a label and its score"),
  counts: Counts,
  share: z.number().describe("Of the turns on which they agree"),
  kappa: z
    .object({ value: z.number(), low: z.number(), high: z.number() })
    .nullable()
    .describe("Cohen's kappa with a 95% interval. Null where there are too few"),
  too_few: z.string().nullable().describe("What is missing for a kappa"),
  differences: z
    .array(
      z.object({
        trajectory_id: z.string(),
        input: z.string().nullable().describe("Its first 200 characters"),
        verdict: z.enum(VERDICTS),
        reviewer: z.string(),
        score: z.number(),
        reason: z.string().nullable().describe("The judge's, up to 500 characters"),
      }),
    )
    .describe("The 100 that were labelled last"),
});
export type JudgeAgreement = z.infer<typeof JudgeAgreement>;

const Agreement = z
  .object({
    labelled: z.int().describe("Of the agent's newest 10,000 labels"),
    unscored: z.int().describe("Labelled turns without a judge's score"),
    waiting: z.int().describe("Those of them that the judge is yet to be asked about"),
    failed: z.int().describe("Those for which it gave no score. The service's log says why"),
    judge: z.string().nullable().describe("The judge in the agent's loop settings"),
    items: z.array(JudgeAgreement).describe("One for each model that has scored labelled turns"),
  })
  .meta({ id: "Agreement" });
export type Agreement = z.infer<typeof Agreement>;

const byPerson = { access: "operator", role: "reviewer" } as const;
const TurnParams = IdParams.extend({ turn_id: Label });
const ofLabels = {
  params: AgentParams,
  query: query({ queue: Label.optional().describe("Only the turns of this queue") }),
  response: Agreement,
};

export const reviewApi = contract("review", {
  "POST /v1/review-queues": {
    access: "manage",
    role: "reviewer",
    summary: "Make a review queue of the newest finished turns that match the filters and have no label",
    description: "Where a queue of just these turns exists, that is the answer, with 200.",
    query: FilterQuery,
    body: QueueInput,
    status: 201,
    response: ReviewQueue,
  },
  "GET /v1/review-queues": {
    access: "read",
    summary: "Review queues, newest first",
    query: query({ agent: Label.optional() }),
    response: listOf(ReviewQueue),
  },
  "GET /v1/review-queues/:id": { access: "read", summary: "One review queue", params: IdParams, response: ReviewQueue },
  "DELETE /v1/review-queues/:id": { access: "manage", summary: "Remove a queue. Its labels stay", params: IdParams },
  "POST /v1/review-queues/:id/claim": {
    ...byPerson,
    summary: "Take the next turn to review",
    description: `Nobody else gets it for ${LEASE_MINUTES} minutes, in any queue. Asking again gives the same turn, and starts that time anew.`,
    params: IdParams,
    body: ClaimInput,
    response: Assignment,
  },
  "PUT /v1/review-queues/:id/turns/:turn_id/label": {
    ...byPerson,
    summary: "Label a turn, or replace one's own label",
    description: "It is refused with 409 if another reviewer holds the turn or has labelled it.",
    params: TurnParams,
    body: LabelInput,
    response: Labelled,
  },
  "POST /v1/review-queues/:id/turns/:turn_id/skip": {
    ...byPerson,
    summary: "Leave a turn to other reviewers",
    params: TurnParams,
  },
  "GET /v1/agents/:agent/agreement": {
    ...ofLabels,
    access: "read",
    summary: "How well the model judge agrees with reviewers' labels",
  },
  "POST /v1/agents/:agent/agreement/judge": {
    ...ofLabels,
    access: "operator",
    summary: "Have the agent's judge score up to 1,000 labelled turns that lack its score",
    description: "The service sends it those turns in the background, without their labels.",
    status: 202,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof reviewApi> {}
}
