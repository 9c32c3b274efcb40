import { z } from "zod";
import { Label } from "../model/fields.ts";
import { ReleasePrompt } from "../model/release-content.ts";
import { Arm, Campaign, Spending } from "./campaigns.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { AgentParams, IdParams, Limit, query } from "./parameters.ts";
import { MAX_CONTENDERS } from "./tournament-text.ts";
import { Tournament } from "./tournaments.ts";
import { GateReport, Goal, HoldoutSummary } from "./verdicts.ts";

const Attempt = z
  .object({
    generation: z.int(),
    prompt: z.string(),
    mode: ReleasePrompt.shape.mode.optional().describe("`replace` for an edit of the agent's own prompt"),
    parent: z.int().nullable().describe("The generation that it was made from"),
    score: z.number().nullable().describe("Its mean on the validation tasks; null if it was dropped before them"),
    rejected: z.string().nullable().describe("Why it was dropped, if it was"),
  })
  .meta({ id: "Attempt", description: "One prompt that the search tried" });
export type Attempt = z.infer<typeof Attempt>;

const SoFar = z.object({
  holdout: HoldoutSummary,
  attempts: z.array(Attempt),
  tournament: Tournament.optional(),
  spent: Spending,
});

const CycleProgress = SoFar.extend({
  stage: z.enum(["plan", "search", "tournament", "holdout", "gates"]).describe("`plan` comes before anything is spent"),
  done: z.int().describe("Runs of this stage"),
  total: z.int(),
});
export type CycleProgress = z.infer<typeof CycleProgress>;

const CycleEnding = z.object({
  status: z
    .enum(["measured", "no_improvement", "saturated", "too_few_tasks", "not_scored", "failed", "cancelled"])
    .describe("`measured` means that a candidate went through the gates"),
  note: z.string().describe("What happened and what needs a person, in a few sentences"),
  release_id: z.string().nullable().describe("The release that carries the verdict, if there is one"),
  result: SoFar.extend({ candidate: Arm.nullable(), report: GateReport.nullable() }).nullable(),
});
export type CycleEnding = z.infer<typeof CycleEnding>;

/** How a cycle ends when nothing is to meet the holdout. */
export interface NoCandidate {
  status: Exclude<CycleEnding["status"], "measured" | "failed" | "cancelled">;
  note: string;
}

export const Cycle = z
  .object({
    id: z.string(),
    agent: z.string(),
    started_by: z.string(),
    started_at: z.string(),
    evidence: z.string().describe("A hash of its tasks, settings and arms. Only a new one has anything to teach"),
    progress: CycleProgress.nullable(),
    ended_at: z.string().nullable(),
    ending: CycleEnding.nullable().describe("Null while it is open"),
  })
  .meta({ id: "Cycle" });
export type Cycle = z.infer<typeof Cycle>;

const Arms = z.object({ baseline: Campaign, candidate: Campaign });
export type Arms = z.infer<typeof Arms>;

const Change = z.object({
  task_id: z.string(),
  input: z.string(),
  guard: z.boolean(),
  baseline: z.string().describe("What the judges said of that arm's run"),
  candidate: z.string(),
});
export type Change = z.infer<typeof Change>;

const Changes = z
  .object({
    summary: z.string().describe("What got better and worse, in plain words"),
    better: z.array(Change).describe("Holdout tasks, the largest change first"),
    worse: z.array(Change),
    tool_calls: z.int().describe("Of both arms"),
    unrecorded_calls: z.int().describe("Those that replay had no recording for"),
  })
  .meta({ id: "Changes" });
export type Changes = z.infer<typeof Changes>;

const CycleEstimate = z
  .object({
    by: z.enum(["replay", "workers"]),
    runs: z.int().describe("Of the agent"),
    calls: z.int().describe("As `max_calls` counts them"),
    cost_usd: z
      .number()
      .nullable()
      .describe("If calls are as large as in recent turns. Null without a price or tokens"),
    summary: z.string(),
  })
  .meta({ id: "CycleEstimate" });
export type CycleEstimate = z.infer<typeof CycleEstimate>;

const Candidates = z
  .array(Label)
  .min(1)
  .max(MAX_CONTENDERS, `a tournament takes at most ${MAX_CONTENDERS} candidates`)
  .describe("Releases for a tournament on the validation tasks. Only its winner is measured on the holdout");

const CycleRequest = z.strictObject({
  candidate: Label.optional().describe("A release to measure, instead of searching for a prompt"),
  candidates: Candidates.optional(),
  goal: Goal.optional().describe("`better` by default. `cheaper` needs a candidate, and passes one that is no worse"),
});
export type CycleRequest = z.infer<typeof CycleRequest>;

const Schedule = z.object({
  next_at: z
    .string()
    .nullable()
    .describe("When a cycle is next considered; null without an interval, or while one is open"),
  skipped_at: z.string().nullable().describe("When one was last due and left out for want of new evidence"),
});
export type Schedule = z.infer<typeof Schedule>;

const storage = {
  access: "manage",
  description: "For `serviceStorage` of spanwheel/loop. The service's own cycles never read it.",
  params: AgentParams.extend({ key: Label }),
} as const;

export const cycleApi = contract("loop", {
  "POST /v1/agents/:agent/cycles": {
    access: "manage",
    summary: "Start a cycle on the agent's tasks, or return the one that is open",
    params: AgentParams,
    body: CycleRequest,
    status: 202,
    response: Cycle,
  },
  "GET /v1/agents/:agent/cycle-estimate": {
    access: "read",
    summary: "About how much a cycle on the agent's present tasks would run",
    params: AgentParams,
    query: query({
      ...CycleRequest.shape,
      candidates: z
        .preprocess((ids) => (typeof ids === "string" ? ids.split(",") : ids), Candidates)
        .optional()
        .describe("Releases for a tournament, with commas between them"),
    }),
    response: CycleEstimate,
  },
  "GET /v1/agents/:agent/cycles": {
    access: "read",
    summary: "Cycles, newest first, and the schedule",
    params: AgentParams,
    query: query({ limit: Limit }),
    response: listOf(Cycle).extend({
      schedule: Schedule,
      worker_seen_at: z.string().nullable().describe("When a worker last asked for the agent's rollouts or held one"),
    }),
  },
  "GET /v1/cycles/:id": {
    access: "read",
    summary: "One cycle, with both arms' runs on the holdout",
    params: IdParams,
    response: Cycle.extend({ arms: Arms.nullable(), changes: Changes.nullable() }),
  },
  "POST /v1/cycles/:id/cancel": {
    access: "manage",
    summary: "Stop a cycle and its rollouts",
    params: IdParams,
    response: Cycle,
  },
  "GET /v1/agents/:agent/loop-storage/:key": {
    ...storage,
    summary: "A stored value, if any",
    response: z.object({ value: z.unknown().optional() }),
  },
  "PUT /v1/agents/:agent/loop-storage/:key": {
    ...storage,
    summary: "Store a value",
    body: z.strictObject({ value: z.unknown().refine((value) => value !== undefined) }),
    response: z.object({}),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof cycleApi> {}
}
