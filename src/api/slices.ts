import { z } from "zod";
import { Label } from "../model/fields.ts";
import { groupFilter } from "../model/group-filter.ts";
import { contract, listOf, pageOf, type RoutesOf } from "./contract.ts";
import { csvParameter } from "./csv.ts";
import { KeyCursor, Limit } from "./parameters.ts";
import { Cost } from "./statistics.ts";
import { Dimension, FilterQuery, TurnFilter, turnQuery } from "./turn-filter.ts";
import { OutcomeCounts, SearchBehind } from "./turns.ts";

const figure = z.number().nullable();

export const Figures = z.object({
  turns: z.int(),
  ...OutcomeCounts.shape,
  tool_calls: z.int(),
  failed_tool_calls: z.int(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  ...Cost.shape,
  mean_reward: figure.describe("Of the turns that have one"),
  p50_ms: z.number(),
  p95_ms: z.number(),
  turns_with_findings: z.int(),
});
export type Figures = z.infer<typeof Figures>;

export const SORTS = Figures.keyof().options;
export type Sort = keyof Figures;

export const BreakdownItem = z
  .object({
    key: z.string().nullable().describe("Null for the turns without one, which the filter `missing` finds"),
    title: z.string().optional().describe("Of a finding"),
    ...Figures.shape,
  })
  .meta({ id: "BreakdownItem" });
export type BreakdownItem = z.infer<typeof BreakdownItem>;

/** Of every list of groups. */
export const listParameters = {
  order: z.enum(["desc", "asc"]).default("desc"),
  limit: Limit,
  cursor: KeyCursor,
  ...csvParameter,
};
export const listFields = { total: z.int().describe("How many items all pages hold"), search_behind: SearchBehind };

export const MEASURES = [
  "failure_rate",
  "tool_failure_rate",
  "finding_rate",
  "mean_reward",
  "cost_per_turn",
  "mean_ms",
] as const;
export type Measure = (typeof MEASURES)[number];

const bounds = { value: figure, low: figure, high: figure };

export const Interval = z
  .object({ ...bounds, n: z.int().describe("The turns or calls that it rests on") })
  .meta({ id: "Interval", description: "With its 95% interval, which is null where too few conversations give none" });
export type Interval = z.infer<typeof Interval>;

export const Difference = z
  .object({ ...bounds, verdict: z.enum(["higher", "lower", "unclear"]).describe("Unclear while the interval holds 0") })
  .meta({ id: "Difference" });
export type Difference = z.infer<typeof Difference>;

export const Compared = z.object({ a: Interval, b: Interval, difference: Difference.describe("`b` less `a`") });
export type Compared = z.infer<typeof Compared>;

export const Comparison = listOf(Compared.extend({ measure: z.enum(MEASURES) })).extend({
  search_behind: SearchBehind,
});
export type Comparison = z.infer<typeof Comparison>;

const AttributeKey = z.object({
  key: z.string(),
  turns: z.int().describe("How many of those turns have it"),
  values: z.int().describe("How many distinct values they have"),
});

const side = Label.optional().describe("A key of the breakdown; left out for the turns without one");

export const sliceApi = contract("statistics", {
  "GET /v1/stats/breakdown": {
    access: "read",
    summary: "Outcomes, tokens, cost, reward and latency for each user, model, prompt version or other group of turns",
    description: "The groups add up to the overview, except that `by=finding` counts a turn for each of its findings.",
    query: turnQuery({ by: Dimension, sort: z.enum(SORTS).default("turns"), ...listParameters }),
    response: pageOf(BreakdownItem).extend(listFields),
  },
  "GET /v1/stats/compare": {
    access: "read",
    summary: "Two groups of a breakdown side by side, with intervals",
    description:
      "Conversations count as the samples. A difference may come from anything else in which the groups differ.",
    query: turnQuery({ by: Dimension, a: side, b: side }).refine(
      ({ by, a, b }) => [a, b].every((key) => key === undefined || TurnFilter.safeParse(groupFilter(by, key)).success),
      "a and b must be keys that this grouping can have",
    ),
    response: Comparison,
  },
  "GET /v1/stats/attributes": {
    access: "read",
    summary: "The attributes of the newest 1,000 turns, the commonest first",
    query: FilterQuery,
    response: listOf(AttributeKey),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof sliceApi> {}
}
