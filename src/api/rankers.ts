import { z } from "zod";
import { MAX_RANKER_TURNS } from "../model/memory.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { AgentParams, IdParams } from "./parameters.ts";

/** All that a ranker sees of a lesson or memory. It holds no word of the request, and names no user or memory. */
const Features = z.object({
  item: z.string().describe("A lesson's id, or `memory:` and a kind of memory"),
  change: z.enum(["leave_out", "put_first"]).describe("What would overrule text search, which tells it or does not"),
  shared_words: z.int().describe("How many words it shares with the request. 3 stands for more too"),
  beside: z.string().describe("The id of the best match among the other lessons, or `none`"),
});
export type Features = z.infer<typeof Features>;

export const Choice = Features.extend({
  chance: z.number().describe("The probability that the change would be made"),
  made: z.boolean(),
});
export type Choice = z.infer<typeof Choice>;

const Gain = z.object({ mean: z.number(), low: z.number(), high: z.number() });

const RankerRule = Features.extend({
  beside: z.string().describe("As in a choice, or `any`"),
  except_beside: z.array(z.string()).describe("With `any`: where text search seemed to be right"),
  gain: Gain.describe("In a turn's score, with a 99% interval, on the turns that it was trained on"),
  conversations: z.int(),
});
export type RankerRule = z.infer<typeof RankerRule>;

/** It never changes. Its id is a hash of the rest. */
const Ranker = z.object({
  id: z.string(),
  agent: z.string(),
  turns: z.int().describe("How many it was trained on"),
  until: z.string().describe("When the last of them recalled"),
  rules: z.array(RankerRule).describe("The surest gain first. Where none applies, text search decides"),
});
export type Ranker = z.infer<typeof Ranker>;

export const RankerView = Ranker.extend({
  served: z.boolean().describe("It is in the active release"),
  titles: z.record(z.string(), z.string()).describe("The opening words of the agent's lessons that the rules name"),
}).meta({ id: "Ranker" });
export type RankerView = z.infer<typeof RankerView>;

export const RankerComparison = z
  .object({
    ranker_id: z.string(),
    after: z.string().describe("Only turns that recalled later count, so none that it was trained on"),
    turns: z.int().describe("Later turns with logged choices"),
    changed: z.int().describe("Those in which the ranker overrules text search"),
    untested: z.int().describe("Those of the changed that had no chance of going both ways, and so are left out"),
    as_ranker: z.int().describe("Conversations with a changed turn that went the ranker's way"),
    as_search: z.int().describe("Conversations with a changed turn that went the way of text search"),
    least_conversations: z.int().describe("What each of the two needs for an estimate"),
    gain: Gain.nullable().describe("The ranker's score minus that of text search on a changed turn, at 95%"),
    verdict: z.enum(["better", "worse", "inconclusive", "too_little_data"]),
  })
  .meta({ id: "RankerComparison" });
export type RankerComparison = z.infer<typeof RankerComparison>;

const Training = z.object({
  ranker: RankerView.nullable().describe("Null when no change was shown to be better than text search"),
  turns: z.int().describe("Turns with logged choices that it read"),
  by_chance: z.int().describe("Those of them in which chance overruled the usual choice"),
  held_back: z.int().describe("Newer turns, which are left for the comparison"),
  explore_rate: z.number().describe("The agent's setting"),
});
export type Training = z.infer<typeof Training>;

const ofRanker = { access: "read", params: IdParams } as const;

export const rankerApi = contract("memory", {
  "POST /v1/agents/:agent/rankers": {
    access: "manage",
    summary: "Train a ranker on what followed recalls",
    description: `Reads the newest ${MAX_RANKER_TURNS} turns with logged choices. Only a release puts the ranker to use.`,
    params: AgentParams,
    body: z.strictObject({
      hold_back: z.number().min(0).max(0.9).default(0.3).describe("The share of turns, the newest, not to train on"),
    }),
    response: Training,
  },
  "GET /v1/agents/:agent/rankers": {
    access: "read",
    summary: "The served ranker and the newest others, newest first",
    params: AgentParams,
    response: listOf(RankerView),
  },
  "GET /v1/rankers/:id": { ...ofRanker, summary: "One ranker, with its rules", response: RankerView },
  "GET /v1/rankers/:id/comparison": {
    ...ofRanker,
    summary: "A ranker against text search, on turns later than those it was trained on",
    response: RankerComparison,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof rankerApi> {}
}
