import { z } from "zod";
import { FINDING_ID } from "../model/findings.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { csvParameter } from "./csv.ts";
import { KeyCursor, Limit } from "./parameters.ts";
import { Compared, listFields } from "./slices.ts";
import { FilterQuery, turnQuery } from "./turn-filter.ts";
import { TurnFinding } from "./turns.ts";

export const Finding = TurnFinding.extend({
  agent: z.string(),
  turns: z.int(),
  conversations: z.int().describe("A turn without one counts as one"),
  wasted_cost_usd: z
    .number()
    .nullable()
    .describe(
      "What asking for the failed or repeated calls cost; for other types, the whole turns. Null without any price",
    ),
  unpriced_turns: z.int(),
  first_at: z.string(),
  last_at: z.string(),
  trend: z.array(z.int()).describe("Its turns in each of `periods`"),
  example_ids: z.array(z.string()).describe("Up to three turns, the newest first"),
}).meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

const periods = z.array(z.object({ from: z.string(), to: z.string() })).describe("Those of the overview");

export const FindingList = pageOf(Finding).extend({ ...listFields, periods });
export type FindingList = z.infer<typeof FindingList>;

export const SinceRelease = Compared.extend({
  release_id: z.string(),
  at: z.string().describe("When it became active"),
}).meta({
  id: "SinceRelease",
  description:
    "The share of turns with a finding: `a` in the week before the active release, and `b` in those that ran it since",
});
export type SinceRelease = z.infer<typeof SinceRelease>;

export const FindingDetail = Finding.extend({
  periods,
  rule: z.string().describe("When a turn has it"),
  misses: z.string().describe("What that rule does not see"),
  since_release: SinceRelease.nullable().describe("Null without an active release"),
}).meta({ id: "FindingDetail" });
export type FindingDetail = z.infer<typeof FindingDetail>;

export const FindingParams = z.object({ id: z.string().regex(FINDING_ID, "must be the id of a finding") });

export const findingApi = contract("findings", {
  "GET /v1/findings": {
    access: "read",
    summary: "What is going wrong, worst first",
    description:
      "Ranked by turns, of which a false claim of success counts 10, a repeated call 3 and a cut-off answer 2.",
    query: turnQuery({ limit: Limit, cursor: KeyCursor, ...csvParameter }),
    response: FindingList,
  },
  "GET /v1/findings/:id": {
    access: "read",
    summary: "One finding with its rule, and whether it fell under the active release",
    description: "Name the agent where several have it.",
    params: FindingParams,
    query: FilterQuery,
    response: FindingDetail,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof findingApi> {}
}
