import { z } from "zod";
import { AgentName } from "../model/fields.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { IMPORT_FORMATS, UPLOAD_LIMITS } from "./import-text.ts";
import { query } from "./parameters.ts";
import { turnQuery } from "./turn-filter.ts";

export const EXPORT_FORMATS = ["trl-sft", "trl-preference", "trl-unpaired", "openai", "atif"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
export const DEFAULT_HISTORY = 10;
export const MAX_HISTORY = 100;

const params = z.object({ format: z.enum(EXPORT_FORMATS) });
const EXPORT_PARAMETERS = {
  rollouts: z.stringbool().default(false).describe("Include rollouts, with their campaign scores as rewards"),
  min_reward: z.coerce.number().min(0).max(1).optional().describe("The least reward of a positive example"),
  history: z.coerce
    .number()
    .int()
    .min(0)
    .max(MAX_HISTORY)
    .default(DEFAULT_HISTORY)
    .describe("Earlier turns in each prompt"),
};
const ExportQuery = turnQuery(EXPORT_PARAMETERS);
export type ExportQuery = z.infer<typeof ExportQuery>;

export const Manifest = z
  .object({
    manifest_version: z.literal(1),
    id: z.string().nullable().describe("Its entry in the ledger. Null if no example was given out"),
    format: params.shape.format,
    created_at: z.string(),
    filters: z
      .object({
        agent: z.string().nullable(),
        from: z.string().nullable(),
        to: z.string().nullable(),
        min_reward: z.number().nullable(),
        rollouts: z.boolean(),
        history: z.int(),
      })
      .catchall(z.union([z.string(), z.number(), z.boolean(), z.null()]))
      .describe("With any other filter that was given"),
    holdout_tasks: z.int().describe("How many tasks were kept out of the export for the gate"),
    turns_read: z.int().describe("Each is either used or left out for one reason"),
    turns_used: z.int(),
    examples: z.int(),
    left_out: z.array(
      z.object({
        reason: z.string(),
        description: z.string(),
        count: z.int(),
        trajectory_ids: z.array(z.string()).describe("The first hundred"),
      }),
    ),
  })
  .meta({ id: "ExportManifest" });
export type Manifest = z.infer<typeof Manifest>;

const time = z.number().min(-8e15).max(8e15).describe("Milliseconds since 1970");
/** How a run can be recognised in another source's record of it. */
const RunMarks = z.object({
  run_id: z.string().optional(),
  conversation_id: z.string().optional(),
  start: time,
  end: time,
});
export type RunMarks = z.infer<typeof RunMarks>;

const ImportPart = z.object({
  spans: z.string().describe("An OTLP export request in protobuf, as base64"),
  lineage: z.array(RunMarks).optional().describe("For a turn built from a transcript: its run, then each run above it"),
});
export type ImportPart = z.infer<typeof ImportPart>;

const ImportResult = z.object({
  already_recorded: z.boolean().describe("Another source gave the same turn, so nothing was stored"),
  new_spans: z.int(),
  erased: z.boolean().describe("Some spans were left out, as they belong to what was erased"),
  rejection: z.string().nullable().describe("Why other spans were left out"),
});
export type ImportResult = z.infer<typeof ImportResult>;

const ImportReport = z
  .object({
    read: z.array(
      z.object({
        format: z.enum(IMPORT_FORMATS),
        sources: z.int().describe("Files, sessions or turn folders"),
        spans: z.int(),
        new_spans: z.int(),
        new_turns: z
          .int()
          .nullable()
          .describe("Turns that were added or have grown. Null for a format that holds spans"),
      }),
    ),
    skipped: z.array(z.object({ reason: z.string(), count: z.int(), first_path: z.string() })),
    problems: z
      .array(z.object({ path: z.string(), line: z.int().nullable(), message: z.string() }))
      .describe("What could not be read; the first thousand"),
    problem_count: z.int(),
    undated: z.int().describe("Conversations without times, which got that of their first import"),
    last_at: z.string().nullable().describe("When the latest span that was read began"),
  })
  .meta({ id: "FileImportReport" });
export type ImportReport = z.infer<typeof ImportReport>;

export const datasetApi = contract("datasets", {
  "GET /v1/exports/:format": {
    access: "read",
    role: "admin",
    summary: "Stream training data as JSON Lines",
    params,
    query: turnQuery({
      ...EXPORT_PARAMETERS,
      manifest: z.stringbool().optional().describe('End with one more line, `{"manifest": …}`'),
    }),
    media: "application/x-ndjson",
    response: z.string(),
  },
  "GET /v1/exports/:format/manifest": {
    access: "read",
    summary: "What the same export would hold and leave out",
    params,
    query: ExportQuery,
    response: Manifest,
  },
  "POST /v1/imports": {
    access: "manage",
    summary: "Store the spans that the service does not have yet; `spanwheel import` calls it",
    body: z.strictObject({
      parts: z.array(ImportPart),
      more: z.boolean().default(false).describe("Content whose agent is not known yet waits for the next request"),
    }),
    // The longest record of a file is 64 MiB, before base64.
    bodyLimit: 96 * 2 ** 20,
    response: listOf(ImportResult),
  },
});

/** Apart from the rest, since it takes a body that is not JSON. */
export const uploadApi = contract("datasets", {
  "POST /v1/imports/files": {
    access: "manage",
    summary: "Import files, as `spanwheel import` does",
    description: `The body is \`multipart/form-data\`: ${UPLOAD_LIMITS}, sent within a minute. What cannot be read is listed in the answer.`,
    query: query({ agent: AgentName.optional().describe("The agent for everything that does not name its own") }),
    response: ImportReport,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof datasetApi>, RoutesOf<typeof uploadApi> {}
}
