import { z } from "zod";
import { Label } from "../model/fields.ts";
import { nameInPath } from "../model/names.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { query } from "./parameters.ts";
import { Figures, listFields, listParameters } from "./slices.ts";
import { turnQuery } from "./turn-filter.ts";

export const PromptVersion = z
  .object({ prompt_hash: z.string(), agent: z.string(), first_at: z.string(), last_at: z.string(), ...Figures.shape })
  .meta({ id: "PromptVersion", description: "A system prompt, with the results of the turns that ran it" });
export type PromptVersion = z.infer<typeof PromptVersion>;

const PromptText = z.object({
  prompt_hash: z.string(),
  text: z.string().nullable().describe("As its newest turn sent it, without a release. Null where it was not kept"),
  trajectory_id: z.string().describe("That turn"),
});

export const Prompt = PromptText.extend({
  agent: z.string(),
  against: PromptText.nullable().describe("Null for an agent's first version"),
  diff: z
    .string()
    .nullable()
    .describe("A unified diff from `against` to this one. Null without both texts, or past 2,000 changed lines"),
}).meta({ id: "Prompt" });
export type Prompt = z.infer<typeof Prompt>;

export const promptApi = contract("prompts", {
  "GET /v1/prompts": {
    access: "read",
    summary: "The versions of agents' system prompts with their results, the newest first",
    query: turnQuery(listParameters),
    response: pageOf(PromptVersion).extend(listFields),
  },
  "GET /v1/prompts/:prompt_hash": {
    access: "read",
    summary: "One version's text, and how it differs from another",
    params: z.object({ prompt_hash: z.preprocess(nameInPath, Label.min(1)) }),
    query: query({
      agent: Label.optional(),
      against: Label.optional().describe("By default the version that ran before this one's first turn"),
    }),
    response: Prompt,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof promptApi> {}
}
