import { z } from "zod";
import { storable } from "../lib/text.ts";
import { AgentName, Label, TraceId } from "../model/fields.ts";
import { withoutLearnedContext } from "../model/learned-context.ts";
import {
  DEFAULT_MIN_RELEVANCE,
  MAX_MEMORIES_CAP,
  MAX_MEMORY_LENGTH,
  MAX_QUERY_LENGTH,
  MEMORY_KINDS,
} from "../model/memory.ts";
import { OUTCOMES } from "../model/outcome.ts";
import { contract, listOf, pageOf, type RoutesOf } from "./contract.ts";
import { FeedbackInput } from "./feedback.ts";
import { Origin, ServedLesson } from "./lessons.ts";
import { AgentParams, IdParams, KeyCursor, Limit, query } from "./parameters.ts";
import { Choice } from "./rankers.ts";

export const Memory = z
  .object({
    id: z.string(),
    agent: z.string().describe("The agent that stored it, which in a shared namespace may not be the one that asks"),
    user_id: z.string(),
    kind: z.enum(MEMORY_KINDS),
    content: z.string(),
    created_at: z.string(),
  })
  .meta({ id: "Memory" });
export type Memory = z.infer<typeof Memory>;

export const Recalled = z.object({
  lessons: z.array(ServedLesson).describe("Lessons and skills that bear on the query, best first"),
  memories: z.array(Memory),
  other_skills: z.array(z.string()).describe("The names of skills that were not recalled, and can be viewed"),
});
export type Recalled = z.infer<typeof Recalled>;

const holdout = z.boolean().describe("True when the conversation gets no lessons, so that their lift can be measured");

/** What was handed to a turn. The query is not kept. */
const Recall = Origin.extend({
  id: z.string(),
  agent: z.string(),
  type: z.enum(["recall", "skill_view"]),
  at: z.string(),
  holdout,
  drawn_at: z.string().nullable().describe("When the conversation was drawn for the holdout or against it, if it was"),
  lesson_ids: z.array(z.string()).describe("In the holdout, the lessons that it would have been given"),
  memory_ids: z.array(z.string()),
  choices: z.array(Choice).describe("What a ranker learns from. Logged while exploring, and when the holdout is drawn"),
  turn: z
    .object({
      trajectory_id: z.string(),
      outcome: z.enum(OUTCOMES),
      failed_calls: z.int(),
      reward: z.number().nullable(),
    })
    .nullable()
    .describe("Null until the turn is recorded"),
}).meta({ id: "Recall" });
export type Recall = z.infer<typeof Recall>;

/** Only an operator sets these: a namespace decides whose lessons and memories an agent gets. */
export const MemorySettings = z.strictObject({
  namespace: AgentName.nullable().default(null).describe("Agents with the same one share lessons and memories"),
  holdout_rate: z.number().min(0).max(1).default(0.05).describe("The share of conversations that get no lessons"),
  explore_rate: z
    .number()
    .min(0)
    .max(0.5)
    .default(0)
    .describe("How often a lesson or memory is left out, or a runner-up told, by chance, for a ranker to learn from"),
  max_tokens: z.int().min(0).max(32_000).default(1000).describe("The most that one recall returns"),
  min_relevance: z
    .number()
    .min(0)
    .max(1)
    .default(DEFAULT_MIN_RELEVANCE)
    .describe("How close a lesson must be to the query"),
  max_memories: z.int().min(0).max(MAX_MEMORIES_CAP).default(200).describe("For each user"),
  reflect: z.boolean().default(false).describe("Send turns that went wrong to the loop's model, to write lessons"),
  max_reflections: z.int().min(1).max(100_000).default(100).describe("Model calls in any 24 hours"),
});
export type MemorySettings = z.infer<typeof MemorySettings>;

const Interval = z.object({ mean: z.number(), low: z.number(), high: z.number() });
const Side = Interval.extend({ n: z.int().describe("Conversations, since the turns of one are not independent") });

export const Lift = z.object({
  measure: z.enum(["reward", "answered", "no_failed_call"]),
  served: Side.nullable(),
  holdout: Side.nullable(),
  lift: Interval.nullable().describe("Served minus holdout, with a 95% interval. Null with too little data"),
  verdict: z.enum(["better", "worse", "inconclusive", "too_little_data"]),
});
export type Lift = z.infer<typeof Lift>;

const LiftReport = z.object({
  agent: z.string(),
  from: z.string(),
  holdout_rate: z.number(),
  least_conversations: z.int(),
  measures: z.array(Lift),
});
export type LiftReport = z.infer<typeof LiftReport>;

const DimensionReport = z.object({
  judge: z.string().nullable().describe("The judging model"),
  dimension: z.string(),
  turns: z.int().describe("Turns with both this score and real feedback"),
  agreement: z.number().nullable().describe("The share of them that both put on the same side of one half"),
  correlation: Interval.nullable().describe("Pearson's, with a 95% interval. Null with too little data or variation"),
  verdict: z.enum(["predicts", "contradicts", "inconclusive", "too_little_data"]),
});
export type DimensionReport = z.infer<typeof DimensionReport>;

const JudgeReport = z.object({ agent: z.string(), least_turns: z.int(), items: z.array(DimensionReport) });
export type JudgeReport = z.infer<typeof JudgeReport>;

const Id = z
  .string()
  .min(1)
  .max(256)
  .refine((text) => text.isWellFormed() && !text.includes("\0"), "must be well-formed text without NUL");

/** What was injected into a turn is never learned again from it. */
const ownWords = (text: string): string => storable(withoutLearnedContext(text)).trim();
const Query = z.string().transform((text) => ownWords(text).slice(0, MAX_QUERY_LENGTH).toWellFormed());

const OfUser = z.strictObject({
  agent: AgentName.nullish().describe("Needed unless the key is bound to an agent"),
  user_id: Id.describe("A channel and a sender, such as telegram:42"),
});
const { user_id } = OfUser.shape;

const InTurn = OfUser.extend({
  user_id: user_id.nullish().describe("Left out when nothing personal may be recalled"),
  conversation_id: Id.nullish().describe("As the recorder names it. The holdout is drawn by it"),
  run_id: Id.nullish().describe("The turn is found by this, else by trace_id, else by conversation and time"),
  trace_id: TraceId.nullish(),
});
export type TurnContext = z.infer<typeof InTurn>;

const { score, comment, correction } = FeedbackInput.shape;

/** What an agent calls. User ids and questions travel in bodies, which no access log keeps. */
export const recallApi = contract("memory", {
  "POST /v1/recall": {
    access: "agent",
    summary: "The lessons and memories that bear on a request",
    description: "Gives up to 8 lessons, 20 memories and 20 names of other skills, within the agent's `max_tokens`.",
    body: InTurn.extend({
      query: Query.describe(`Only its first ${MAX_QUERY_LENGTH} characters are read, and it is not kept`),
      max_tokens: z.int().min(0).nullish().describe("Lowers the agent's budget for this recall"),
    }),
    response: Recalled.extend({ recall_id: z.string(), holdout }),
  },
  "POST /v1/skills/view": {
    access: "agent",
    summary: "One served skill, whole; 404 unless it is served",
    body: InTurn.extend({ name: Id }),
    response: ServedLesson,
  },
  "POST /v1/memories": {
    access: "agent",
    summary: "Store a memory for one user",
    description: "The same text again gives the first memory. At the user's cap the answer is 409.",
    body: InTurn.extend({
      user_id,
      kind: z.enum(MEMORY_KINDS),
      content: z.string().max(MAX_MEMORY_LENGTH).transform(ownWords).refine(Boolean, "must not be blank"),
    }),
    status: 201,
    response: Memory,
  },
  "POST /v1/memories/list": {
    access: "agent",
    summary: "One user's memories, newest first",
    body: OfUser,
    response: listOf(Memory),
  },
  "POST /v1/memories/forget": {
    access: "agent",
    summary: "Forget one of a user's memories, or all",
    body: OfUser.extend({ id: Id.nullish().describe("Give this, or all: true"), all: z.boolean().nullish() }),
    response: z.object({ forgotten: z.int().describe("0 when the id is not one of this user's memories") }),
  },
  "POST /v1/ratings": {
    access: "agent",
    role: "reviewer",
    summary: "Rate a conversation's last turn before run_id; a correction becomes a proposed lesson",
    body: InTurn.omit({ trace_id: true }).extend({
      conversation_id: Id,
      score,
      comment,
      correction,
      question: Query.nullish().describe("What the rated turn was asked, for when its input is not recorded"),
    }),
    status: 201,
    response: z.object({
      feedback_id: z.string(),
      lesson_id: z.string().nullable().describe("The lesson that the correction became or was merged into"),
    }),
  },
});

const page = { limit: Limit, cursor: KeyCursor };
const reading = { access: "read", params: AgentParams } as const;
const managing = { access: "manage", params: AgentParams } as const;

export const memoryApi = contract("memory", {
  "GET /v1/agents/:agent/memories": {
    ...managing,
    summary: "The memories that an agent stored, newest first",
    query: query({ user_id: Label.optional(), kind: z.enum(MEMORY_KINDS).optional(), ...page }),
    response: pageOf(Memory),
  },
  "GET /v1/agents/:agent/memories/users": {
    ...managing,
    summary: "Users with memories, most first",
    query: query({ limit: Limit }),
    response: listOf(z.object({ user_id: z.string(), memories: z.int(), last_at: z.string() })),
  },
  "POST /v1/agents/:agent/memories/erase": {
    ...managing,
    summary: "Erase one memory, one user's, or all",
    body: z.strictObject({ id: Id.optional(), user_id: Id.optional(), all: z.boolean().optional() }),
    response: z.object({ erased: z.int() }),
  },
  "GET /v1/agents/:agent/recalls": {
    ...reading,
    summary: "What turns were told, newest first",
    query: query({ conversation_id: Label.optional(), trajectory_id: Label.optional(), ...page }),
    response: pageOf(Recall),
  },
  "GET /v1/recalls/:id": {
    ...reading,
    summary: "One recall, with its turn's outcome",
    params: IdParams,
    response: Recall,
  },
  "GET /v1/agents/:agent/lift": {
    ...reading,
    summary: "How conversations did against the holdout",
    query: query({ days: z.coerce.number().int().min(1).max(3650).default(30) }),
    response: LiftReport,
  },
  "GET /v1/agents/:agent/judge-report": {
    ...reading,
    summary: "How well each judge dimension predicts real feedback",
    response: JudgeReport,
  },
  "GET /v1/agents/:agent/memory-settings": {
    ...reading,
    summary: "How an agent recalls and learns",
    response: MemorySettings,
  },
  "PUT /v1/agents/:agent/memory-settings": {
    access: "operator",
    summary: "Replace those settings; what is left out takes its default",
    params: AgentParams,
    body: MemorySettings,
    response: MemorySettings,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof recallApi>, RoutesOf<typeof memoryApi> {}
}
