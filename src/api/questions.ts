import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";
import { AgentParams } from "./parameters.ts";

const MAX_QUESTIONS = 10;

const Question = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9-]{1,40}$/, "must be 1 to 40 small letters, digits or dashes")
    .describe("A yes makes the finding `question:NAME`"),
  text: z.string().trim().min(1).max(500).describe("About one turn, and such that yes means that something is wrong"),
});
export type Question = z.infer<typeof Question>;

/** Only an operator sets these: they send transcripts to the judge, and spend money. */
export const QuestionSettings = z.strictObject({
  items: z
    .array(Question)
    .max(MAX_QUESTIONS)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "must not hold one name twice"),
  sample_rate: z.number().min(0).max(1).default(0.1).describe("The share of turns that are asked about"),
  max_calls_per_day: z.int().min(0).max(100_000).default(100).describe("One call asks all questions about one turn"),
  max_cost_per_day: z.number().positive().nullable().default(null).describe("US dollars; null for no limit"),
});
export type QuestionSettings = z.output<typeof QuestionSettings>;

const Spent = z.object({
  day: z.string().describe("In UTC"),
  calls: z.int().describe("Failed ones too"),
  cost_usd: z.number().describe("Of those with a price. One that reported no tokens counts with its estimate"),
  unpriced_calls: z.int(),
});
export type Spent = z.infer<typeof Spent>;

const Tally = z.object({
  asked: z.int().describe("The turns for which this wording got an answer"),
  yes: z.int(),
});
export type Tally = z.infer<typeof Tally>;

const QuestionsView = QuestionSettings.extend({
  items: z.array(Question.extend(Tally.shape)),
  spent: Spent.describe("Today"),
  note: z.string().nullable().describe("Why nothing is being asked, if something stands in the way"),
}).meta({ id: "Questions" });
export type QuestionsView = z.infer<typeof QuestionsView>;

const about = { params: AgentParams, response: QuestionsView };

export const questionApi = contract("questions", {
  "GET /v1/agents/:agent/questions": {
    ...about,
    access: "read",
    summary: "What the judge is asked about an agent's turns, its answers so far, and what they cost today",
  },
  "PUT /v1/agents/:agent/questions": {
    ...about,
    access: "operator",
    summary: "Replace the questions and their budget",
    body: QuestionSettings,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof questionApi> {}
}
