import { z } from "zod";
import { AgentName } from "../../model/fields.ts";
import { DEFAULT_MIN_RELEVANCE } from "./words.ts";

const MAX_RECALL_TOKENS = 32_000;
export const MAX_MEMORIES_CAP = 10_000;

/** Only an operator sets these: a namespace decides whose lessons and memories an agent gets. */
export const MemorySettings = z.strictObject({
  namespace: AgentName.nullable().default(null).describe("Agents with the same one share lessons and memories"),
  holdout_rate: z.number().min(0).max(1).default(0.05).describe("The share of conversations that get no lessons"),
  max_tokens: z.int().min(0).max(MAX_RECALL_TOKENS).default(1000).describe("The most that one recall returns"),
  min_relevance: z
    .number()
    .min(0)
    .max(1)
    .default(DEFAULT_MIN_RELEVANCE)
    .describe("How close a lesson must be to the query"),
  max_memories: z.int().min(0).max(MAX_MEMORIES_CAP).default(200).describe("For each user"),
  reflect: z.boolean().default(false).describe("Send turns that went wrong to the loop's model, to write lessons"),
  max_reflections: z.int().min(1).max(100_000).default(100).describe("Model calls in any 24 hours"),
});
export type MemorySettings = z.output<typeof MemorySettings>;

export interface MemoryScope {
  settings: MemorySettings;
  /** The agent itself, then the others in its namespace. */
  agents: string[];
}
