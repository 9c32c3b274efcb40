import { z } from "zod";
import { ReleaseAnswer, ReleaseContent, ServedRelease } from "../model/release-content.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { LessonDifference, prose } from "./lessons.ts";
import { AgentParams, IdParams } from "./parameters.ts";
import { Proposal } from "./proposal.ts";
import { ReleaseVerdict } from "./verdicts.ts";

const Concern = z.enum(["unevaluated", "inconclusive", "outdated_verdict", "stale_baseline"]);
export type Concern = z.infer<typeof Concern>;

export const ReleaseView = ServedRelease.extend({
  baselines: z
    .record(z.string(), z.array(z.string()))
    .describe("The hashes of the host's own prompt that it was made against, by entry path"),
  note: z.string().nullable(),
  created_at: z.string(),
  created_by: z.string(),
  base_generation: z.int().describe("The agent's generation when it was proposed"),
  decision: z
    .object({
      by: z.string(),
      at: z.string(),
      reason: z.string().nullable(),
      acknowledged: z.array(Concern).describe("What the operator approved it in spite of"),
    })
    .nullable(),
  replaced_id: z.string().nullable().describe("What was active when it was approved, which a rollback returns to"),
  status: z.enum(["candidate", "active", "superseded", "rejected"]),
  verdict: ReleaseVerdict.nullable(),
  baseline: z.object({ state: z.enum(["fresh", "stale", "unknown"]), reason: z.string() }),
  concerns: z.array(Concern).describe("What an operator must acknowledge to approve this candidate"),
  generation: z.int().describe("The agent's present generation, to name when approving"),
}).meta({ id: "Release" });
export type ReleaseView = z.infer<typeof ReleaseView>;

const ReleaseDetail = ReleaseView.extend({
  barred: z
    .array(z.string())
    .optional()
    .describe("Its proposers, where the project requires that another person approves. Given by `GET`"),
  lessons: LessonDifference,
  replaces: ReleaseContent.pick({ prompt: true, model: true })
    .nullable()
    .describe("Of the release that it replaced or, until it is approved, the active one; `lessons` compares with that"),
}).meta({ id: "ReleaseDetail" });
export type ReleaseDetail = z.infer<typeof ReleaseDetail>;

const reason = prose(2000).optional();
const generation = z.int().min(0).optional();

export const Approval = z.strictObject({
  digest: z.string().max(100).describe("The digest of the release that the operator saw"),
  expected_generation: generation.describe(
    "The generation that the operator saw; by default the one it was proposed at",
  ),
  acknowledge: z.array(Concern).default([]),
  reason,
});
export type Approval = z.infer<typeof Approval>;

const Rollback = z.strictObject({
  to: prose(100).nullish().describe("An approved release, or null for none; by default what the active one replaced"),
  expected_generation: generation.describe("The generation that the operator saw; a dry run reports it"),
  dry_run: z.boolean().default(false),
  reason,
});
export type Rollback = z.infer<typeof Rollback>;

const RollbackResult = z.object({
  from: z.string().nullable(),
  to: z.string().nullable(),
  changed: z.boolean(),
  dry_run: z.boolean(),
  generation: z.int(),
});
export type RollbackResult = z.infer<typeof RollbackResult>;

const ActiveRelease = ReleaseAnswer.extend({
  release: ServedRelease.extend({
    prompt_block: z
      .string()
      .nullable()
      .describe("The prompt between the markers by which a turn is known to have run it. Outside the digest"),
  }).nullable(),
});
export type ActiveRelease = z.infer<typeof ActiveRelease>;

export const releaseApi = contract("releases", {
  "GET /v1/agents/:agent/release": {
    access: "agent",
    summary: "The active release, for the agent itself; honours If-None-Match",
    params: AgentParams,
    response: ActiveRelease,
  },
  "POST /v1/agents/:agent/releases": {
    access: "manage",
    summary: "Propose a candidate, which changes nothing until it is approved",
    params: AgentParams,
    body: Proposal,
    status: 201,
    response: ReleaseDetail,
  },
  "GET /v1/agents/:agent/releases": {
    access: "read",
    summary: "Every release, newest first",
    params: AgentParams,
    response: listOf(ReleaseView),
  },
  "GET /v1/releases/:id": { access: "read", summary: "One release", params: IdParams, response: ReleaseDetail },
  "POST /v1/releases/:id/approve": {
    access: "operator",
    summary: "Make a candidate the active release",
    params: IdParams,
    body: Approval,
    response: ReleaseDetail,
  },
  "POST /v1/releases/:id/reject": {
    access: "operator",
    summary: "Reject a candidate",
    params: IdParams,
    body: z.strictObject({ reason }),
    response: ReleaseDetail,
  },
  "POST /v1/agents/:agent/rollback": {
    access: "operator",
    summary: "Return to an earlier release, or to none",
    params: AgentParams,
    body: Rollback,
    response: RollbackResult,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof releaseApi> {}
}
