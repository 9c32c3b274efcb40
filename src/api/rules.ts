import { z } from "zod";
import { OUTCOMES } from "../model/outcome.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { IdParams } from "./parameters.ts";

const name = z
  .string()
  .min(1)
  .max(256)
  .regex(/^\P{Cc}*$/u, "must not hold control characters");
const settled = z.enum(["ok", "failed"]);
const target = {
  tool: name.describe("A tool's name; * stands for any run of characters"),
  agent: name.nullable().default(null).describe("Null for every agent"),
};

export const RuleDefinition = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("exit_codes"),
    ...target,
    codes: z.array(z.int()).min(1).max(256),
    command: name.nullable().default(null).describe("Only when this program gave the exit code"),
  }),
  z.strictObject({ type: z.literal("returned"), ...target }),
  z.strictObject({ type: z.literal("ignore_error_text"), ...target }),
  z.strictObject({
    type: z.literal("field"),
    ...target,
    path: name.describe("Keys from the top of the result, joined by dots"),
    equals: z.union([z.string().max(1000), z.number(), z.boolean(), z.null()]),
    outcome: settled.default("ok"),
    otherwise: settled.nullable().default(null).describe("The outcome when the field holds another value"),
  }),
]);
export type RuleDefinition = z.infer<typeof RuleDefinition>;

export const Rule = z
  .intersection(RuleDefinition, z.object({ id: z.string(), created_at: z.string() }))
  .meta({ id: "Rule" });
export type Rule = z.infer<typeof Rule>;

export const RulePreview = z.object({
  turns: z.int().describe("How many of the newest turns were tried"),
  changes: z.array(
    z.object({ from: z.enum(OUTCOMES), to: z.enum(OUTCOMES), calls: z.int(), examples: z.array(z.string()) }),
  ),
});
export type RulePreview = z.infer<typeof RulePreview>;

export const RebuildProgress = z.object({
  outdated_traces: z.int().describe("Traces whose turns an earlier version gave"),
  remaining_traces: z.int().describe("Those, and the traces that have new spans or predate a rule"),
});
export type RebuildProgress = z.infer<typeof RebuildProgress>;

export const ruleApi = contract("rules", {
  "GET /v1/rules": { access: "read", summary: "Outcome rules, oldest first", response: listOf(Rule) },
  "POST /v1/rules": {
    access: "manage",
    summary: "Add an outcome rule; stored turns follow in the background",
    body: RuleDefinition,
    status: 201,
    response: Rule,
  },
  "POST /v1/rules/preview": {
    access: "read",
    summary: "What a rule would change in recent turns",
    body: RuleDefinition,
    response: RulePreview,
  },
  "DELETE /v1/rules/:id": { access: "manage", summary: "Remove a rule", params: IdParams },
  "POST /v1/rebuild": {
    access: "manage",
    summary: "Derive every stored turn again",
    status: 202,
    response: RebuildProgress,
  },
  "GET /v1/rebuild": { access: "read", summary: "How many traces still wait to be derived", response: RebuildProgress },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof ruleApi> {}
}
