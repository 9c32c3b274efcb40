import { z } from "zod";
import { MAX_TEXT_LENGTH } from "../model/feedback.ts";
import { AgentName, Label, TraceId } from "../model/fields.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { IdParams, KeyCursor, Limit, query } from "./parameters.ts";

/** Who may say whether a turn solved its task, the most trusted first. */
export const SOURCES = ["verification", "user", "outcome", "judge"] as const;
export type Source = (typeof SOURCES)[number];

/** How a request may name a turn. Only an evaluation event names it by a model's response. */
export const TARGETS = ["trajectory_id", "trace_id", "run_id", "conversation_id"] as const;
export type TargetType = Feedback["target"]["type"];

export const Feedback = z
  .object({
    id: z.string(),
    agent: z.string().nullable().describe("Only this agent's turns can receive it; null for any agent's"),
    target: z
      .object({ type: z.enum([...TARGETS, "response_id"]), id: z.string() })
      .describe("As the giver named it. Its turn's spans may come later"),
    trajectory_id: z.string().nullable().describe("Null while the target matches no stored turn"),
    source: z.enum(SOURCES),
    score: z.number().nullable().describe("From 0 to 1"),
    comment: z.string().nullable(),
    correction: z.string().nullable().describe("What the answer should have been"),
    name: z.string().nullable().describe("The check, the business outcome, the evaluation, or the judging model"),
    dimensions: z.record(z.string(), z.number()).nullable().describe("A judge's scores, of which `score` is the mean"),
    evaluation: z
      .object({ value: z.number().nullable(), label: z.string().nullable() })
      .optional()
      .describe("What an evaluation event said, on its own scale"),
    question: z.string().optional().describe("What an operator had the judge asked, under the name in `name`"),
    answer: z.boolean().optional().describe("The judge's answer to it. True makes a finding"),
    given_at: z.string(),
    given_by: z.string(),
  })
  .meta({ id: "Feedback" });
export type Feedback = z.infer<typeof Feedback>;

/** `user_id` is the user who rated, where the agent named them. It is kept only so that erasure finds the rating. */
export type StoredFeedback = Omit<Feedback, "trajectory_id"> & { user_id?: string | null };

export const Reward = z.object({
  reward: z.number().nullable().describe("Whether the task was solved, from 0 to 1; null until a source has spoken"),
  reward_source: z.enum(SOURCES).nullable(),
});
export type Reward = z.infer<typeof Reward>;
export type Rewarded<T> = Omit<T, "reward"> & Reward & { feedback: Feedback[] };

const Id = Label.min(1);
const Text = z
  .string()
  .max(MAX_TEXT_LENGTH)
  .transform((text) => (text.trim() ? text : null));
const SCORE_RULE = "must be a number from 0 to 1, or true or false";

export const FeedbackInput = z.strictObject({
  agent: AgentName.nullish().describe("Needed with conversation_id, unless the key is bound to an agent"),
  trajectory_id: z
    .string()
    .regex(/^[0-9a-f]{32}-[0-9a-f]{16}$/i, "must be 32 hex digits, a dash and 16 more")
    .toLowerCase()
    .nullish(),
  trace_id: TraceId.nullish(),
  run_id: Id.nullish(),
  conversation_id: Id.nullish().describe("The conversation's latest turn at given_at"),
  source: z.enum(["user", "verification", "outcome"]).default("user"),
  score: z.union([z.number().min(0, SCORE_RULE).max(1, SCORE_RULE), z.boolean()], SCORE_RULE).nullish(),
  comment: Text.nullish(),
  correction: Text.nullish().describe("What the answer should have been"),
  name: Id.nullish().describe("The check, such as tests, or the outcome, such as refunded"),
  given_at: z.iso.datetime({ offset: true }).nullish().describe("Now, if left out. At most an hour ahead"),
  idempotency_id: Id.nullish().describe("Feedback sent again under the same id counts once, and is answered with 200"),
});
export type FeedbackInput = z.output<typeof FeedbackInput>;

export const feedbackApi = contract("feedback", {
  "POST /v1/feedback": {
    access: "agent",
    role: "reviewer",
    summary: "Score, comment on or correct a turn, before or after its spans",
    description: "Name the turn by exactly one id. A correction without a score counts as 0.",
    body: FeedbackInput,
    status: 201,
    response: Feedback,
  },
  "GET /v1/feedback": {
    access: "read",
    summary: "Feedback, the last received first",
    query: query({ agent: Label.optional(), source: z.enum(SOURCES).optional(), limit: Limit, cursor: KeyCursor }),
    response: pageOf(Feedback),
  },
  "DELETE /v1/feedback/:id": { access: "manage", role: "reviewer", summary: "Withdraw feedback", params: IdParams },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof feedbackApi> {}
}
