import { z } from "zod";
import { Label } from "../../../model/fields.ts";
import { OUTCOMES } from "../../../model/outcome.ts";

const Name = Label.min(1);
const Tokens = z.int().min(0).nullable();

const ToolCall = z.strictObject({
  name: Name,
  outcome: z.enum(OUTCOMES),
  arguments: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.string().nullish(),
});

/** What a worker saw. What is null or left out was not observed. */
export const Report = z.strictObject({
  output: z.string().nullable(),
  outcome: z.enum(["ok", "failed"]).default("ok").describe("failed is the agent's own fault, and scores 0"),
  error: z.string().nullish(),
  duration_ms: z.number().min(0).nullish(),
  verified: z.number().min(0).max(1).nullish().describe("The worker's own check of the result"),
  run_id: Name.nullish().describe("The run id of the recorded turn, which then supplies the fields below"),
  tool_calls: z.array(ToolCall).max(10_000).nullish(),
  usage: z.strictObject({ input_tokens: Tokens, output_tokens: Tokens }).nullish(),
  model: Name.nullish(),
  tools: z.array(Name).max(10_000).nullish().describe("The names of the tools that the agent had"),
});
export type Report = z.infer<typeof Report>;
