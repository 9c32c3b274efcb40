import { z } from "zod";
import { contract, listOf, pageOf, type RoutesOf } from "./contract.ts";
import { csvParameter } from "./csv.ts";
import { KeyCursor, Limit } from "./parameters.ts";
import { FilterQuery, turnQuery } from "./turn-filter.ts";
import { OutcomeCounts, SearchBehind, Usage } from "./turns.ts";

export const Latency = z
  .object({ mean: z.number(), p50: z.number(), p95: z.number() })
  .meta({ id: "Latency", description: "Milliseconds. The percentiles are within 19% of the true ones" });
export type Latency = z.infer<typeof Latency>;

export const ErrorExample = z.object({
  trajectory_id: z.string(),
  message: z.string().nullable().describe("Null where the call failed without one, or content is not kept"),
});
export type ErrorExample = z.infer<typeof ErrorExample>;

const ErrorKind = z.object({
  kind: z.string().describe("Its title"),
  count: z.int(),
  examples: z.array(ErrorExample).optional().describe("Left out with `examples=false`"),
});

export const ToolStatistics = OutcomeCounts.extend({
  name: z.string(),
  calls: z.int(),
  latency_ms: Latency.nullable(),
  errors: z.array(ErrorKind).describe("The commonest first. Their counts add up to `failed`"),
}).meta({ id: "ToolStatistics" });
export type ToolStatistics = z.infer<typeof ToolStatistics>;

export const Cost = z.object({
  cost_usd: z.number().nullable().describe("Of the turns that have a price; null if none has"),
  unpriced_turns: z.int(),
});
export type Cost = z.infer<typeof Cost>;

export const Period = z
  .object({
    from: z.string(),
    to: z.string(),
    turns: OutcomeCounts,
    tool_calls: OutcomeCounts,
    latency_ms: Latency.nullable(),
    usage: Usage.pick({ input_tokens: true, output_tokens: true }),
    ...Cost.shape,
  })
  .meta({ id: "Period" });
export type Period = z.infer<typeof Period>;

export const ReleaseChange = z.object({
  agent: z.string(),
  at: z.string(),
  release_id: z.string().nullable().describe("Null for a return to no release"),
});
export type ReleaseChange = z.infer<typeof ReleaseChange>;

export const Overview = Period.extend({
  period_ms: z.int(),
  periods: z.array(Period).describe("Without gaps, and aligned in UTC, so the first and the last may be short"),
  release_changes: z.array(ReleaseChange),
  search_behind: SearchBehind,
}).meta({ id: "Overview" });
export type Overview = z.infer<typeof Overview>;

const description =
  "Rollouts are counted only when asked for. Sums are kept by agent and time, so any other filter reads each turn that matches.";

export const statisticsApi = contract("statistics", {
  "GET /v1/stats/tools": {
    access: "read",
    summary: "Outcomes, latency and errors by kind of each tool, most failures first",
    description,
    query: turnQuery({
      ...csvParameter,
      examples: z.stringbool().default(true).describe("Whether each kind of error comes with real messages"),
      limit: Limit.default(1000),
      cursor: KeyCursor,
    }),
    response: pageOf(ToolStatistics).extend({ search_behind: SearchBehind }),
  },
  "GET /v1/stats/overview": {
    access: "read",
    summary: "Outcomes, latency, tokens and cost of turns, in all and over time, with the changes of release",
    description,
    query: FilterQuery,
    response: Overview,
  },
  "GET /v1/agents": {
    access: "read",
    summary: "Agents with turns or releases",
    response: listOf(z.object({ agent: z.string() })),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof statisticsApi> {}
}
