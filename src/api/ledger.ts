// Which turns went into which export or model.
import { z } from "zod";
import { AgentName, Label } from "../model/fields.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { IdParams, KeyCursor, Limit, query } from "./parameters.ts";
import { ModelName, WeightsDigest } from "./proposal.ts";

const TrainedModel = z.strictObject({ agent: AgentName, name: ModelName, weights_digest: WeightsDigest });
export type TrainedModel = z.infer<typeof TrainedModel>;

export const LedgerEntry = z
  .object({
    id: z.string(),
    kind: z.enum(["export", "training"]),
    name: z.string().describe("An export's format, or the model that a training started from"),
    agent: z.string().nullable().describe("Null for an export of every agent"),
    created_by: z.string(),
    created_at: z.string(),
    sources: z.int().describe("The turns and tasks that went into it, less those erased"),
    erased: z.int().describe("Those that were erased afterwards. The file or the weights still hold them"),
    models: z.array(TrainedModel).describe("What learned from it"),
  })
  .meta({ id: "LedgerEntry" });
export type LedgerEntry = z.infer<typeof LedgerEntry>;

const Source = z.object({ id: z.string().describe("A turn's id, or `task:` and a task's"), agent: z.string() });
export type Source = z.infer<typeof Source>;

export const ledgerApi = contract("training", {
  "GET /v1/ledger": {
    access: "read",
    summary: "Exports and trainings, newest first",
    query: query({
      agent: AgentName.optional(),
      trajectory_id: Label.optional().describe("Those that this turn went into"),
      weights_digest: WeightsDigest.optional().describe("Those that these weights learned from"),
      limit: Limit,
      cursor: KeyCursor,
    }),
    response: pageOf(LedgerEntry),
  },
  "GET /v1/ledger/:id/sources": {
    access: "read",
    summary: "What went into an export or a training",
    params: IdParams,
    query: query({ limit: Limit, cursor: z.string().max(1000).optional() }),
    response: pageOf(Source),
  },
  "POST /v1/ledger/:id/models": {
    access: "manage",
    summary: "Record that a model learned from an export, which keeps those turns out of its holdout",
    params: IdParams,
    body: TrainedModel,
    response: LedgerEntry,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof ledgerApi> {}
}
