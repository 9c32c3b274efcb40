import { z } from "zod";
import { PolicySettings } from "../model/content-policy.ts";
import { AgentName, plainText, TraceId } from "../model/fields.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { LedgerEntry } from "./ledger.ts";
import { AgentParams } from "./parameters.ts";

export const SUBJECT_TYPES = ["trace", "conversation", "user"] as const;
export const MAX_RETENTION_DAYS = 36_500;
const MAX_ID_LENGTH = 4096;

const dry_run = z.boolean().default(false).describe("Answers as it would, and changes nothing");

const Policy = PolicySettings.extend({ agent: z.string() }).meta({ id: "ContentPolicy" });

export const Retention = z.strictObject({
  days: z.int().min(1).max(MAX_RETENTION_DAYS).nullable().describe("Null keeps traces for ever"),
});
export type Retention = z.infer<typeof Retention>;

const RetentionView = Retention.extend({
  expired_traces: z.int().describe("Traces that are past the age and not yet removed"),
}).meta({ id: "Retention" });
export type RetentionView = z.infer<typeof RetentionView>;

/** Whose data is to go. */
export const Subject = z
  .strictObject({
    type: z.enum(SUBJECT_TYPES),
    id: plainText(MAX_ID_LENGTH).min(1).describe("A user is 42, telegram:42 on one channel, or :42 on none"),
    agent: AgentName.optional().describe("Looks for the conversation or user under this agent alone"),
  })
  .refine(({ type, id }) => type !== "trace" || TraceId.safeParse(id).success, {
    path: ["id"],
    error: "a trace's id is 32 hex digits",
  })
  .refine(({ type, agent }) => type !== "trace" || agent === undefined, {
    path: ["agent"],
    error: "a trace is erased whole, whichever agents it holds",
  });
export type Subject = z.infer<typeof Subject>;

/** How many of each thing were changed or removed, or would be. */
const Touched = z.object({
  traces: z.int(),
  feedback: z.int(),
  memories: z.int(),
  lessons: z.int(),
  tasks: z.int(),
  served_lessons: z.array(z.string()).describe("Left as they are, as only an operator changes what a release serves"),
  files_rewritten: z.boolean().describe("No old copy is left in the database's files"),
});

const Erased = Touched.extend({
  turns: z.int(),
  other_turns: z.int().describe("Turns that are not the subject's, and go because they share a trace with one that is"),
  rollouts: z.int(),
  learned_by: z.array(LedgerEntry).describe("The exports and models that hold some of it, which erasure cannot reach"),
});
export type Erased = z.infer<typeof Erased>;

const Applied = Touched.extend({
  repeated_tasks: z.int().describe("Tasks that are removed because, once masked, they ask the same as another"),
  other_records: z.int().describe("Rollouts, cycles' plans and runs, notes on releases, and alerts"),
});
export type Applied = z.infer<typeof Applied>;

export const privacyApi = contract("data", {
  "GET /v1/content-policies": {
    access: "read",
    summary: "Whose content is dropped or masked at ingest",
    response: listOf(Policy),
  },
  "PUT /v1/content-policies/:agent": {
    access: "manage",
    summary: "Set an agent's content policy; * is every agent without one",
    params: AgentParams,
    body: PolicySettings,
    response: Policy,
  },
  "DELETE /v1/content-policies/:agent": {
    access: "manage",
    summary: "Remove an agent's content policy",
    params: AgentParams,
  },
  "POST /v1/screenings": {
    access: "manage",
    summary: "Apply the content policies to what is already stored",
    body: z.strictObject({ agent: AgentName.optional().describe("To this agent's data alone"), dry_run }),
    response: Applied,
  },
  "GET /v1/retention": { access: "read", summary: "How long traces are kept", response: RetentionView },
  "PUT /v1/retention": {
    access: "manage",
    summary: "Set how long traces are kept; older ones go in the background",
    body: Retention.extend({ dry_run }),
    response: RetentionView,
  },
  // The subject is in the body, since addresses end up in logs.
  "POST /v1/erasures": {
    access: "manage",
    summary: "Erase a trace, a conversation or a user",
    body: Subject.safeExtend({
      dry_run,
      rewrite_files: z.boolean().optional().describe("False leaves old copies in SQLite's files to a later erasure"),
    }),
    response: Erased,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof privacyApi> {}
}
