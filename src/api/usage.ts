import { z } from "zod";
import { MEASURES } from "../model/usage.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { csvParameter } from "./csv.ts";

const Used = z.object({
  spans: z.int().describe("Distinct spans and log records that were stored"),
  bytes: z.int().describe("Their own protobuf bytes, uncompressed and before any content policy"),
  rollouts: z.int().describe("Runs of an agent on a task, by replay or by a worker"),
  model_tokens: z.int().describe("Input and output of the service's own model calls, and not of recorded turns"),
  refused_exports: z.int().describe("How often a quota or the rate turned an export away. Each retry counts"),
});
export type Used = z.infer<typeof Used>;

export const UsageDay = z.object({ day: z.iso.date().describe("In UTC"), ...Used.shape }).meta({ id: "UsageDay" });
export type UsageDay = z.infer<typeof UsageDay>;

const forADay = z.int().min(0).nullable().default(null);

export const Quota = z
  .strictObject({
    spans: forADay,
    bytes: forADay,
    rollouts: forADay,
    model_tokens: forADay,
    spans_per_second: z.int().min(1).nullable().default(null).describe("On each replica"),
  })
  .meta({ id: "Quota", description: "The most for a day in UTC, and a rate. Null is no limit" });
export type Quota = z.output<typeof Quota>;

const Usage = Used.extend({
  days: z.array(UsageDay).describe("What the totals are made of, oldest first. Days without usage are left out"),
  today: UsageDay,
  quota: Quota,
  reached: z.array(z.object({ quota: z.enum(MEASURES), message: z.string() })).describe("Today's used-up quotas"),
}).meta({ id: "ProjectUsage" });
export type Usage = z.infer<typeof Usage>;

const UsageOfProject = z.object({ project: z.string(), ...Used.shape, days: Usage.shape.days });
export type UsageOfProject = z.infer<typeof UsageOfProject>;

const UsageQuery = z
  .object({
    from: z.iso.date().optional().describe("The first day, such as 2027-01-01"),
    to: z.iso.date().optional().describe("The last day, which is included"),
    ...csvParameter,
  })
  .refine(({ from, to }) => !from || !to || from <= to, { path: ["to"], message: "must not be before from" });
export type Days = Pick<z.output<typeof UsageQuery>, "from" | "to">;

export const usageApi = contract("usage", {
  "GET /v1/usage": {
    access: "read",
    summary: "What the project has used, in all and on each day",
    query: UsageQuery,
    response: Usage,
  },
  "GET /v1/usage/projects": {
    access: "operator",
    role: "owner",
    summary: "What every project has used",
    description: "CSV has a row for each project and day.",
    query: UsageQuery,
    response: listOf(UsageOfProject),
  },
  "GET /v1/quota": { access: "read", summary: "The project's quotas and its rate", response: Quota },
  "PUT /v1/quota": {
    access: "operator",
    role: "owner",
    summary: "Replace the project's quotas and its rate",
    body: Quota,
    response: Quota,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof usageApi> {}
}
