// A training is run by `spanwheel train`, on any machine. The service chooses its examples, scores it and keeps its record.
import { z } from "zod";
import { Label, plainText } from "../model/fields.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { AgentParams, IdParams, Limit, query } from "./parameters.ts";
import { BaseUrl, WeightsDigest } from "./proposal.ts";
import { Goal } from "./verdicts.ts";

export const MODEL_SERVERS = ["llama.cpp", "vllm"] as const;
const MAX_ROUNDS = 20;
/** The trainer reports up to 100 for each of a round's two methods. */
const MAX_LOSSES = 200;

export const TrainingOptions = z.strictObject({
  base: plainText(1000).min(1).describe("The model to start from: a name on the Hugging Face Hub, or a folder"),
  base_digest: WeightsDigest.nullable().default(null).describe("Of that folder"),
  base_url: BaseUrl.describe("Where the agent is to reach the trained model"),
  server: z.enum(MODEL_SERVERS).default("llama.cpp"),
  goal: Goal.default("better"),
  teacher: Label.nullable().default(null).describe("Only this model's recorded turns are examples"),
  rounds: z.int().min(1).max(MAX_ROUNDS).default(2),
  tries: z.int().min(0).max(64).default(4).describe("At most so many on each training task, in each round"),
  max_examples: z.int().min(1).max(5000).default(1000).describe("Of recorded turns, and as many of tasks"),
  max_length: z.int().min(64).max(1_000_000).default(8192).describe("Tokens. A longer example is left out"),
  epochs: z.number().positive().max(100).default(2),
  learning_rate: z.number().positive().max(0.1).default(0.0002),
  batch_size: z.int().min(1).max(1024).default(4),
  seed: z
    .int()
    .min(0)
    .max(2 ** 31)
    .default(1),
});
export type TrainingOptions = z.output<typeof TrainingOptions>;

const EXAMPLE_KINDS = ["good_turn", "mended_call", "correction", "best_try"] as const;
const count = z.int().min(0);

const Round = z.strictObject({
  examples: z.partialRecord(z.enum(EXAMPLE_KINDS), count),
  left_out: count.describe("Of those, how many were too long, or refused by the model's chat template"),
  tasks_tried: count,
  tasks_solved: count,
  losses: z.array(z.strictObject({ method: z.enum(["sft", "dpo"]), step: count, loss: z.number() })).max(MAX_LOSSES),
});
export type Round = z.infer<typeof Round>;

const TrainingProgress = z.strictObject({
  stage: z.enum(["setup", "examples", "tries", "training", "saving", "measuring"]),
  done: count.describe("Of this stage's tasks or steps"),
  total: count,
  device: Label.nullable().describe("What it trains on"),
  rounds: z.array(Round).max(MAX_ROUNDS).describe("So far"),
  error: plainText(2000).nullable().describe("Why the trainer last stopped. Running it again resumes"),
});
export type TrainingProgress = z.infer<typeof TrainingProgress>;

const TrainingEnding = z.object({ status: z.enum(["measured", "failed", "cancelled"]), note: z.string() });
export type TrainingEnding = z.infer<typeof TrainingEnding>;

export const Training = z
  .object({
    id: z.string(),
    agent: z.string(),
    started_by: z.string(),
    started_at: z.string(),
    options: TrainingOptions.extend({ base_url: z.string() }),
    progress: TrainingProgress.nullable(),
    running: z.boolean().describe("A trainer has been heard from in the last seconds"),
    release_id: z.string().nullable().describe("The candidate, once there are weights"),
    cycle_id: z.string().nullable().describe("The cycle that measures it"),
    ended_at: z.string().nullable(),
    ending: TrainingEnding.nullable().describe("Null while it is open"),
  })
  .meta({ id: "Training" });
export type Training = z.infer<typeof Training>;

const Message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.string(),
  tool_calls: z.array(z.unknown()).optional().describe("With their arguments as objects"),
  tool_call_id: z.string().optional(),
  weight: z.literal(1).optional().describe("This message is learned"),
});
export type Message = z.infer<typeof Message>;

export const Example = z
  .object({
    kind: z.enum(EXAMPLE_KINDS),
    trajectory_id: z.string().nullable(),
    messages: z.array(Message),
    rejected: Message.nullable().describe("The last message is preferred to this one"),
    tools: z.array(z.unknown()),
  })
  .meta({ id: "TrainingExample" });
export type Example = z.infer<typeof Example>;

const Try = z.object({
  score: z.number().nullable().describe("Null if the run or its judge failed"),
  reason: z.string().nullable().describe("Why, if so"),
  example: Example.nullable().describe("If the run is good enough to learn from"),
});
export type Try = z.infer<typeof Try>;

const Held = z.strictObject({ holder: Label.min(1).describe("The trainer's own name for itself") });
const byTrainer = {
  description: "For the trainer. 409 means that the training has ended, or that another trainer has it.",
  params: IdParams,
} as const;

export const trainingApi = contract("training", {
  "POST /v1/agents/:agent/trainings": {
    access: "manage",
    summary: "Open a training, or return the open one with these options",
    params: AgentParams,
    body: TrainingOptions,
    status: 202,
    response: Training,
  },
  "GET /v1/agents/:agent/trainings": {
    access: "read",
    summary: "Trainings, newest first",
    params: AgentParams,
    query: query({ limit: Limit }),
    response: listOf(Training),
  },
  "GET /v1/trainings/:id": { access: "read", summary: "One training", params: IdParams, response: Training },
  "POST /v1/trainings/:id/cancel": {
    access: "manage",
    summary: "Stop a training and its cycle",
    params: IdParams,
    response: Training,
  },
  "POST /v1/trainings/:id/heartbeat": {
    ...byTrainer,
    access: "worker",
    summary: "Take or keep a training, and report its progress",
    body: Held.extend({ progress: TrainingProgress.optional(), leaving: z.boolean().default(false) }),
    response: z.object({}),
  },
  "GET /v1/trainings/:id/examples": {
    ...byTrainer,
    role: "admin",
    access: "read",
    summary: "The examples in recorded turns, one to a line. Their turns enter the ledger",
    response: Example,
    media: "application/x-ndjson",
  },
  "GET /v1/trainings/:id/tasks": {
    ...byTrainer,
    access: "read",
    summary: "The training tasks on which a good try can be told from a bad one",
    response: listOf(z.object({ id: z.string(), trajectory_id: z.string().nullable() })),
  },
  "POST /v1/trainings/:id/tries": {
    ...byTrainer,
    access: "manage",
    summary: "Replay one of those tasks on the trainer's model, and score it",
    body: z.strictObject({ task_id: Label, seed: count }),
    response: Try,
  },
  "POST /v1/trainings/:id/calls/claim": {
    ...byTrainer,
    access: "worker",
    summary: "Wait up to 10 seconds for chat completions that the trainer's model is to answer",
    body: Held,
    response: listOf(z.object({ id: z.string(), request: z.string().describe("JSON, as text") })),
  },
  "POST /v1/trainings/:id/calls/reply": {
    ...byTrainer,
    access: "worker",
    summary: "Give the model server's answer to one",
    body: Held.extend({ id: Label, status: z.int().min(200).max(599), body: z.string() }),
    response: z.object({}),
  },
  "POST /v1/trainings/:id/candidate": {
    ...byTrainer,
    access: "manage",
    summary: "Propose the trained weights, and start the cycle that measures them",
    body: z.strictObject({ weights_digest: WeightsDigest, context_window: z.int().positive() }),
    response: Training,
  },
  "POST /v1/trainings/:id/finish": {
    ...byTrainer,
    access: "manage",
    summary: "End a training whose cycle has ended",
    response: Training,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof trainingApi> {}
}
